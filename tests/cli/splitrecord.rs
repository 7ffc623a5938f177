//! `splitrecord`.

use crate::support::{Sandbox, frame};

#[test]
fn pieces_have_the_format_of_the_input_and_whole_records() {
    for (input, pieces) in [
        (
            "# note\na;b\r\n1;\"x\ny\"\r\n\r\n2;z\r\n3;w",
            &["a;b\r\n1;\"x\ny\"\r\n2;z\r\n", "a;b\r\n3;w\n"][..],
        ),
        ("[{\"a\":1}, {\"a\":2}, {}]", &["[{\"a\":1},{\"a\":2}]\n", "[{}]\n"]),
        ("{\"a\":1}\n{\"a\":2}\n{}", &["{\"a\":1}\n{\"a\":2}\n", "{}\n"]),
        ("a,b\n", &[]),
    ] {
        let split = |input: Vec<u8>| {
            Sandbox::new()
                .cmd("splitrecord")
                .args(["-n", "2", "--skip-rows", "auto"])
                .stdin(input)
                .run()
        };
        assert_eq!(split(input.into()).ok(), pieces.concat());
        let frames = split(frame(&[], input)).frames();
        assert_eq!(frames.iter().map(|piece| piece.text()).collect::<Vec<_>>(), pieces);
        for (piece, [index, records]) in frames.iter().zip([["0", "2"], ["1", "1"]]) {
            assert_eq!(
                ["fragment.index", "record.count", "fragment.count"]
                    .map(|name| piece.get(name).unwrap()),
                [index, records, "2"]
            );
        }
    }
}

#[test]
fn large_pieces_and_bad_rows_lose_nothing() {
    let sandbox = Sandbox::new();
    let rows: String = (0..300_000).map(|n| format!("{n},x\n")).collect();
    sandbox.write("in.csv", format!("a,b\n1,2,3\n{rows}"));
    let run = sandbox.sh("splitrecord -F -n 120000 --failure errors in.csv");
    let pieces: Vec<_> = run.ends(1, "line 2").frames().iter().map(|piece| piece.text()).collect();
    assert_eq!(pieces.len(), 3);
    assert_eq!(
        pieces.iter().map(|piece| piece.strip_prefix("a,b\n").unwrap()).collect::<String>(),
        rows
    );
    assert_eq!(sandbox.kept("errors")[0].text(), "a,b\n1,2,3\n");
}

/// Documents take their ids from these, so they must never change.
#[test]
fn a_piece_has_a_fixed_uuid() {
    let run =
        Sandbox::new().write("in.csv", "a\n1\n").sh("splitrecord -F in.csv | el-eval '${uuid}'");
    assert_eq!(run.ok(), "3f51b35e-e8d1-86c4-856c-9665e6c2ffc9\n");
}
