use crate::support::{Sandbox, frame};

const LOG: &str = " INFO a,1\r\nError b,2\nERROR a,3";

fn routed(flags: &str, input: impl AsRef<[u8]>) -> String {
    let run = Sandbox::new().script(&format!("routetext {flags}")).stdin(input).run();
    run.ok();
    let places = run.frames().into_iter().map(|it| {
        format!(
            "{}:{}",
            it.get("flowfile.queue").unwrap_or("main"),
            it.text().replace(['\r', '\n'], "/")
        )
    });
    places.collect::<Vec<_>>().join(" | ")
}

#[test]
fn lines_go_to_each_route_that_they_match_with_their_line_ends() {
    for (flags, expected) in [
        ("e=ERROR a=a,", "a: INFO a,1//ERROR a,3 | main:Error b,2/ | e:ERROR a,3"),
        ("e=error --ignore-case --terminate unmatched", "e:Error b,2/ERROR a,3"),
        ("i=INFO --match 'Starts With' --terminate unmatched", "i: INFO a,1//"),
        ("i=INFO --match starts-with --no-trim --terminate unmatched", ""),
        ("n=. --match contains --terminate unmatched", ""),
        ("n=,1 --match ends-with --terminate unmatched", "n: INFO a,1//"),
        ("n='error B,2' --match equals --ignore-case --terminate unmatched", "n:Error b,2/"),
        ("n='E.*2' x=E --match matches-regex --terminate unmatched", "n:Error b,2/"),
        ("'n=${lineNo:gt(2)}' --match satisfies --terminate unmatched", "n:ERROR a,3"),
        ("e=E a=a --require all --to both --terminate unmatched", "both:ERROR a,3"),
        ("-a w=b 'n=${w},' --terminate unmatched", "n:Error b,2/"),
        (r"all=, --group '.* (\w),.*'", "all: INFO a,1//ERROR a,3 | all:Error b,2/"),
    ] {
        assert_eq!(routed(flags, LOG), expected, "{flags}");
    }
}

#[test]
fn the_entire_content_is_routed_as_it_is() {
    let input = [frame(&[("w", ".")], "a\nb"), frame(&[("w", ".")], "a.")].concat();
    assert_eq!(
        routed(r"--mode entire 'x=a\nb' 'dot=${w}' y=a", input),
        "x:a/b | y:a/b | dot:a. | y:a."
    );
}

#[test]
fn each_route_and_group_has_its_attributes_and_a_uuid_of_its_own() {
    let sandbox = Sandbox::new();
    let script = r"routetext r=. --group '(.)(.).*' log --to original=r |
        el-eval --from r '${RouteText.Route} ${RouteText.Group} ${uuid}'";
    let shown = sandbox.write("log", "ab1\ncd2\nab3\n").sh(script).ok();
    assert_eq!(
        shown,
        "r a, b 33902530-657b-8bae-86c4-697bd1449ef0\nr c, d dbe39f8e-47dd-8d23-8013-e4a6a8a7ed1c\noriginal  e48c9b5a-01d2-8c8f-8399-c438e6cc5ab6\n"
    );
}
