use super::replace;
use crate::support::Sandbox;

#[test]
fn an_endless_line_is_refused() {
    let run = Sandbox::new().capped(64, "replacetext -s a -r b --max-buffer 8MB </dev/zero");
    assert_eq!(run.ends(1, "line 1: the line is over 8 MB; raise --max-buffer").text(), "");
}

#[test]
fn entire_text_over_the_limit_is_never_half_replaced() {
    let args = ["-s", "a", "-r", "b", "--mode", "entire", "--max-buffer", "1MB"];
    assert_eq!(replace(&args, "a\n".repeat(600_000)).ends(1, "--max-buffer").text(), "");
    assert!(replace(&args, "a\n".repeat(1 << 19)).ok() == "b\n".repeat(1 << 19));
}

#[test]
fn a_header_and_a_footer_need_no_memory() {
    let script = "head -c 100000000 /dev/zero | replacetext --mode entire --prepend H --append F";
    let run = Sandbox::new().capped(32, &format!("{script} | tr -s '\\0' 0"));
    assert_eq!(run.ok(), "H0F");
}

#[test]
fn a_result_far_larger_than_its_input_needs_no_memory() {
    let script =
        format!("yes a | head -n 20000 | replacetext -s a -r {} | wc -c", "b".repeat(4999));
    assert_eq!(Sandbox::new().capped(64, &script).ok().trim(), "100000000");
}

#[test]
fn nested_repetition_is_harmless_without_lookaround_and_fails_with_it() {
    let sandbox = Sandbox::new();
    let text = format!("ok\n{}!b\n", "a".repeat(60));
    sandbox.write("in", &text);
    assert_eq!(sandbox.capped(64, "replacetext -s '^(a+)+b' -r x in").ok(), text);
    let run = sandbox.capped(64, r"replacetext -s '^(a+)+\1b' -r x in");
    run.ends(1, "in: line 2: the regex ran past its backtracking budget");
}

#[test]
fn a_guarded_repeat_needs_no_memory() {
    for count in ["*", "+"] {
        let script = format!("replacetext -s 'BEGIN(?:(?!END).){count}END' -r x");
        let text = format!("<BEGIN{}END>", "é ".repeat(300_000));
        assert_eq!(Sandbox::new().write("in", text).capped(64, &(script + " in")).ok(), "<x>");
    }
}

#[test]
fn groups_are_found_even_where_backtracking_would_not_end() {
    let text = format!("{}c", "a".repeat(60));
    assert_eq!(
        replace(&["-s", "(?:(a+)+b|(a+))c", "-r", "<$2>"], &text).ok(),
        format!("<{}>", &text[..60])
    );
}
