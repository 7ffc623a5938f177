use crate::text_cases::Processor;

const EXCEPTIONS: [(&str, &str, &str); 3] = [
    ("captures-47", r"\1 is refused with a pointer to $1", r#"{"error":"invalid"}"#),
    (
        "charset-13",
        "bytes outside a match keep their order",
        r#"{"routes":{"success":[{"content_base64":"//5hAFgADQAKAA=="}]}}"#,
    ),
    (
        "charset-15",
        "bytes outside a match keep their order",
        r#"{"routes":{"success":[{"content_base64":"//5hAGIACgA="}]}}"#,
    ),
];

#[test]
fn gives_nifis_results() {
    let processor = Processor {
        command: "replacetext",
        more_flags: &[],
        main_route: "success",
        exceptions: &EXCEPTIONS,
    };
    assert_eq!(processor.check_cases(), 464);
}
