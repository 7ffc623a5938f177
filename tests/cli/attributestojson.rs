use crate::support::{Sandbox, frame};

#[test]
fn attributes_are_chosen_by_name_or_regex_and_typed_on_request() {
    let attributes = [("n", " 07 "), ("a.x", "q\"\n"), ("a.y", "[1, 2]"), ("uuid", "u")];
    let run = |flags: &str| {
        let script = format!("attributestojson {flags} | flowcat -P");
        Sandbox::new().script(&script).stdin(frame(&attributes, "old")).run()
    };
    for (flags, expected) in [
        ("uuid 'n, gone'", r#"{"uuid":"u","n":" 07 ","gone":""}"#),
        ("gone fileSize --null", r#"{"gone":null,"fileSize":"3"}"#),
        ("n gone --type n=int --type gone=float", r#"{"n":7,"gone":null}"#),
        (r"uuid --regex 'a\..|uuid' --nested", r#"{"uuid":"u","a.x":"q\"\n","a.y":[1,2]}"#),
        ("--no-core", r#"{"n":" 07 ","a.x":"q\"\n","a.y":"[1, 2]"}"#),
        ("n --attribute json", "old"),
    ] {
        assert_eq!(run(flags).ok(), expected, "{flags}");
    }
    assert!(!run("").ok().contains("flowfile."));
    run("uuid --type uuid=int").says("attribute uuid: \"u\" is not an int");
}
