//! `--next` and `--cursor`.

use std::sync::Arc;

use super::run;
use crate::support::Sandbox;
use crate::support::mock::{Fault, Mock};

/// Answers each path with its headers and body, and any other with 404.
fn site(pages: &[(&str, &str, &str)]) -> Arc<Mock> {
    let pages: Vec<_> = pages.iter().map(|(a, b, c)| [a, b, c].map(ToString::to_string)).collect();
    Mock::new(move |_, request| {
        match pages.iter().find(|[path, ..]| request.target == format!("GET /api{path}")) {
            Some([_, headers, body]) => Fault::Answer("200 OK", headers.clone(), body.clone()),
            None => Fault::says("404 Not Found", ""),
        }
    })
}

#[test]
fn link_headers_are_followed_and_each_page_is_a_flowfile() {
    let mock = site(&[
        (
            "",
            "Link: </api?p=9>; title=\"a, <b>; rel=next\"; rel=last, <?p=2,a>; rel=\"prefetch NEXT\"\r\n",
            "[1]",
        ),
        ("?p=2,a", "Link: </api>; rel=prev\r\nlink: <api?p=3>;rel=next\r\n", "[2]"),
        ("?p=3", "Link: </api>; rel=first\r\n", "[3]\n"),
    ]);
    let sandbox = Sandbox::new();
    assert_eq!(run(&mock, &sandbox, "invokehttp -n --next link $API").ok(), "[1]\n[2]\n[3]\n");
    let flow =
        "invokehttp -n --receipts -a filename=a.json --next link $API | putfile out | ackfile";
    run(&mock, &sandbox, flow).ok();
    assert_eq!(sandbox.files("out"), ["a-000001.json", "a-000002.json", "a-000003.json"]);
    assert_eq!(sandbox.text("out/a-000002.json"), "[2]");
}

#[test]
fn a_json_path_gives_a_url_or_a_token() {
    let mock = site(&[
        ("?t=", "", r#"{"url":"/api?t=a%2B%2541","token":"a+%41"}"#),
        ("?t=a%2B%2541", "", r#"{"url":"?t=7","token":7}"#),
        ("?t=7", "", r#"{"url":null,"token":""}"#),
    ]);
    let call = |flags| run(&mock, &Sandbox::new(), &format!("invokehttp -nF {flags}"));
    for flags in ["--next '$.url' $API?t=", "--next '$.token' $API'?t=${next}'"] {
        let frames = call(flags).frames();
        let numbers: Vec<_> = frames.iter().map(|page| page.get("page.number").unwrap()).collect();
        assert_eq!(numbers, ["1", "2", "3"]);
        assert!(frames[2].get("invokehttp.request.url").unwrap().ends_with("?t=7"));
    }
    call("--next '$.token' $API?t=").ends(1, "put ${next} in the URL");
    call("--next '$.URL' $API?t=").ends(1, "the response has \"url\"");
    call("--next '$.*' $API?t=").ends(1, "one URL or token");
    call("--next url $API").ends(2, "expected link");
}

#[test]
fn paging_stops_at_a_page_that_it_has_seen() {
    let mock = site(&[("/1", "", r#"{"n":"/api/2"}"#), ("/2", "", r#"{"n":"./1#top"}"#)]);
    let frames = run(&mock, &Sandbox::new(), "invokehttp -nF --next '$.n' $API/1").frames();
    assert_eq!((frames.len(), mock.state().requests.len()), (2, 2));
}

#[test]
fn a_page_that_is_missing_or_unreadable_is_a_failure() {
    let mock = site(&[("/1", "", r#"{"n":"/api/2"}"#), ("/3", "", "<html>")]);
    run(&mock, &Sandbox::new(), "invokehttp -n --next '$.n' $API/1").ends(1, "/api/2: HTTP 404");
    run(&mock, &Sandbox::new(), "invokehttp -n --next '$.n' $API/3").ends(1, "in JSON");
}

#[test]
fn no_credentials_go_to_a_page_on_another_host() {
    let elsewhere = site(&[("/2", "Link: <3>; rel=next\r\n", "2"), ("/3", "", "3")]);
    let link = format!("Link: <{}/api/2>; rel=next\r\n", elsewhere.url);
    let mock = site(&[("/0", "Link: <1>; rel=next\r\n", "0"), ("/1", &link, "1")]);
    let script = "invokehttp -n --next link -H 'X-Key: k' http://ada:pw@${API#http://}/0";
    assert_eq!(run(&mock, &Sandbox::new(), script).ok(), "0\n1\n2\n3\n");
    let credentials = |mock: &Mock| {
        let names = mock.state().requests.clone().into_iter().flat_map(|it| it.headers.into_keys());
        names.filter(|name| name == "x-key" || name == "authorization").count()
    };
    assert_eq!((credentials(&mock), credentials(&elsewhere)), (4, 0));
}

#[test]
fn a_cursor_moves_to_the_greatest_value_once_all_pages_are_stored() {
    let mock = site(&[
        ("?since=", "Link: <?p=2>; rel=next\r\n", r#"[{"t":"2026-01-02T10:00:00+01:00"}]"#),
        ("?p=2", "", r#"[{"t":"2026-01-01T00:00:00Z"}]"#),
        ("?since=2026-01-02T10:00:00%2B01:00", "", "[]"),
        ("?since=2026-01-02T08:00:00Z", "", "[]"),
    ]);
    let sandbox = Sandbox::new();
    let flow = |flags: &str, sink: &str| {
        let source = "invokehttp -n --receipts --next link --cursor '$[*].t' --state seen";
        let flow = format!(
            "{source} {flags} $API'?since=${{cursor}}' | splitjson | {sink} | ackfile --state seen"
        );
        let ended = run(&mock, &sandbox, &flow);
        (ended.status, mock.state().requests.pop().unwrap().target)
    };
    assert_eq!(flow("", "executescript --sink -- false"), (1, "GET /api?p=2".to_owned()));
    assert_eq!(flow("", "putfile out"), (0, "GET /api?p=2".to_owned()));
    assert_eq!(
        flow("", "putfile out"),
        (0, "GET /api?since=2026-01-02T10:00:00%2B01:00".to_owned())
    );
    assert_eq!(sandbox.files("out").len(), 2);
    sandbox.sh("rm seen").ok();
    flow("--lookback 1h", "putfile out");
    let again = flow("--lookback 1h", "putfile out");
    assert_eq!(again, (0, "GET /api?since=2026-01-02T08:00:00Z".to_owned()));
}

#[test]
fn a_cursor_stays_behind_a_missing_page_and_a_row_without_one() {
    for (headers, body, words) in [
        ("Link: <gone>; rel=next\r\n", r#"[{"n":1}]"#, "HTTP 404"),
        ("", r#"[{"n":1},{"n":null}]"#, "is null"),
        ("", r#"[{"n":1},{}]"#, "is null"),
    ] {
        let (mock, sandbox) = (site(&[("/x?n=", headers, body)]), Sandbox::new());
        let flow = "invokehttp -n --receipts --failure errors --next link --cursor '$[*].n' --state seen \
                    $API'/x?n=${cursor}' | putfile out | ackfile --state seen";
        run(&mock, &sandbox, flow).says(words);
        run(&mock, &sandbox, flow).says(words);
        assert!(mock.state().requests.iter().all(|request| !request.target.contains("n=1")));
    }
    run(&site(&[]), &Sandbox::new(), "invokehttp -n --cursor '$.n' --state s $API")
        .ends(2, "${cursor}");
}

#[test]
fn a_misspelt_path_fails_where_an_empty_result_does_not() {
    let full = r#"{"data":{"items":[{"n":1}]},"sync":"s","paging":{"next":"?n=1"}}"#;
    let mock = site(&[
        ("/full?n=", "", full),
        ("/full?n=1", "", r#"{"page":{"size":0}}"#),
        ("/empty?n=", "", r#"{"data":{"items":[]},"links":[{"rel":"self"}]}"#),
        ("/bare?n=", "", r#"{"data":{"count":0}}"#),
    ]);
    let call = |sandbox: &Sandbox, page: &str, flags: &str| {
        let source =
            format!("invokehttp -n --receipts --state seen {flags} $API/{page}'?n=${{cursor}}'");
        run(&mock, sandbox, &format!("{source} | putfile out | ackfile --state seen"))
    };
    for (flags, words) in [
        ("--cursor '$.data.itmes[*].n'", r#"the response has "items""#),
        ("--cursor '$.dta.items[*].n'", r#"the response has "data""#),
        ("--cursor '$.data.rows[*].n'", "no page has its .rows[*].n"),
        ("--cursor '$.items[*].n'", "no page has its .items[*].n"),
        ("--cursor '$.meta.sync'", "no page has its .meta.sync"),
        ("--cursor '$.token'", "no page has its .token"),
        ("--cursor '$.sync' --next '$.pagnig.next'", r#"the response has "paging""#),
    ] {
        call(&Sandbox::new(), "full", flags).ends(1, words);
    }
    for path in ["$.data.items[*].n", "$.data.items[-1].n"] {
        call(&Sandbox::new(), "empty", &format!("--cursor '{path}'")).ok();
    }
    call(&Sandbox::new(), "full", "--cursor '$.data.items[?(@.n > 1)].n'").ok();
    call(&Sandbox::new(), "full", "--cursor '$.sync' --next '$.paging.next'").ok();
    let sandbox = Sandbox::new();
    for page in ["bare", "full", "full"] {
        call(&sandbox, page, "--cursor '$.data.items[*].n'").ok();
    }
    assert_eq!(mock.state().requests.pop().unwrap().target, "GET /api/full?n=1");
}
