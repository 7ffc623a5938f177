use crate::support::Sandbox;

#[test]
fn each_flowfile_has_its_own_uuid_and_evaluation() {
    let made = Sandbox::new().sh("generateflowfile --count 2 -a k=v '${k}${nextInt()}'").frames();
    assert_eq!([made[0].text(), made[1].text()], ["v0", "v1"]);
    assert!(
        made[0].get("uuid") != made[1].get("uuid")
            && made[0].get("uuid") == made[0].get("filename")
    );
    let sized = Sandbox::new().sh("generateflowfile --size 300KB -P").ok();
    assert!(sized.len() == 300 << 10 && sized.bytes().all(|byte| byte.is_ascii_alphanumeric()));
}

#[test]
fn with_receipts_ackfile_speaks_for_the_flow() {
    let flow = |middle: &str| {
        Sandbox::new().sh(&format!("generateflowfile x --receipts | {middle} | ackfile"))
    };
    flow("putfile out").ok();
    flow("cat").ends(1, "the generated data: its data reached ackfile undelivered");
    flow("splitjson | putfile out").ends(1, "a failure was not kept");
    flow("head -c 20").ends(3, "damaged stream");
}
