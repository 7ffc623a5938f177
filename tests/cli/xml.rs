//! XML, read, written and rewritten.

use crate::support::{Run, Sandbox};

fn run(content: impl AsRef<[u8]>, command: &str) -> Run {
    Sandbox::new().write("a", content).capped(512, &format!("{command} a"))
}

/// The records, on one line and with single quotes.
fn read(content: impl AsRef<[u8]>, flags: &str) -> String {
    run(content, &format!("convertrecord {flags}"))
        .ok()
        .trim_end()
        .replace('"', "'")
        .replace('\n', " ")
}

const FEED: &str = r#"<?xml version="1.0"?>
<!-- tides -->
<rss xmlns:dc="urn:dc"><channel>
  <title>Harbour</title>
  <item id='1'>
    <dc:creator>Ines</dc:creator> <!-- on leave -->
    <height unit="m">4.50</height>
    <tag>high</tag><note/><tag>spring</tag>
  </item>
  <item id='2'><height>1.2</height><tag><![CDATA[<low>]]></tag></item>
</channel></rss>
"#;

#[test]
fn what_repeats_or_has_attributes_in_any_record_does_so_in_all() {
    let expected = "{'id':'1','creator':'Ines','height':{'unit':'m','value':'4.50'},'tag':['high','spring'],'note':null} \
        {'id':'2','height':{'value':'1.2'},'tag':['<low>']}";
    for path in ["/rss/channel/item", "//item", "item", "/*/*/item", "/rss//item"] {
        assert_eq!(read(FEED, &format!("--records-at '{path}'")), expected);
    }
    let late = format!("<r>{}<a><b>1</b><b>2</b></a></r>", "<a><b>0</b></a>\n".repeat(40_000));
    let all = Sandbox::new().script("convertrecord").stdin(late).run().ok();
    assert!(all.starts_with("{\"b\":[\"0\"]}\n") && all.ends_with("{\"b\":[\"1\",\"2\"]}\n"));
    assert_eq!(all.lines().count(), 40_001);
}

#[test]
fn a_null_in_place_of_an_array_comes_back_as_null() {
    let records = [r#"["1","2"]"#, "null", "[null]", "[null,null]", r#"[null,"1"]"#, r#"["1"]"#]
        .map(|list| format!("{{\"a\":{list},\"b\":{{\"c\":{list}}}}}\n"))
        .concat();
    for style in ["", "--output-indent"] {
        let both_ways = format!("convertrecord --output-format xml {style} | convertrecord");
        assert_eq!(Sandbox::new().script(&both_ways).stdin(records.as_str()).run().ok(), records);
    }
    let xml = "<r><a><b>1</b><b>2</b></a><a><b/></a></r>";
    assert_eq!(read(xml, "--empty string"), "{'b':['1','2']} {'b':['']}");
    assert!(run(xml, "updaterecord c=3").ok().ends_with("<a><b/><c>3</c></a></r>"));
}

#[test]
fn names_that_would_clash_are_kept_apart() {
    let xml = r#"<r><a id="1" value="2"><id>3</id><x:t>4</x:t><t>5</t>6</a></r>"#;
    assert_eq!(read(xml, ""), "{'@id':'1','@value':'2','id':'3','x:t':'4','t':'5','value':'6'}");
}

#[test]
fn text_is_joined_and_then_trimmed() {
    let xml = "<r><a><b>\r\n Tom &amp; Jerry\r\nx </b><c>&#32;y<![CDATA[ ]]> </c><d xml:space='preserve'> z </d><e xsi:nil='true'/><f/></a></r>";
    assert_eq!(
        read(xml, "--empty string"),
        r"{'b':'Tom & Jerry\nx','c':' y ','d':' z ','e':null,'f':''}"
    );
    assert_eq!(read("<r><a n='007'><m>4.5</m></a></r>", "--infer"), "{'n':'007','m':4.5}");
}

#[test]
fn a_path_that_misses_the_records_fails() {
    run(FEED, "convertrecord --records-at /rss/item").ends(1, "did you mean /rss/channel/item?");
    assert_eq!(read(FEED, "--records-at //entry --allow-empty"), "");
    assert_eq!(read("<r><rows/></r>", "--records-at /r/rows/row"), "");
    assert_eq!(read("<rows xmlns='urn:a'>\n</rows>", ""), "");
    let order = "<order><id>7</id><to>Ada</to></order>";
    run(order, "convertrecord -o b.csv").ends(1, "look like fields");
    run("<reading mm='4'/>", "convertrecord -o b.csv").ends(1, "--records-at '/*'");
    assert_eq!(read(order, "--records-at '/*'"), "{'id':'7','to':'Ada'}");
}

#[test]
fn a_damaged_document_fails_before_any_record_goes_on() {
    let cases = [
        ("<r>\n<a><b>1</b></a>\n", "line 3: the XML is damaged or cut short: it ends before </r>"),
        ("<r><a><b>1</b></a><a><b>2", "it ends inside a record"),
        ("<r><a><b>1</b></a><a", "damaged or cut short"),
        ("<r><a><b>1</c></a></r>", "</b>"),
        ("<r><a b='1' b='2'/></r>", "damaged"),
        ("<r><a>Q & A</a></r>", "damaged"),
        ("<r><a/></r><r><a/></r>", "a second root"),
        ("<!DOCTYPE html>\n<html><body><p>502<br></body></html>", "an HTML page"),
    ];
    for (xml, cause) in cases {
        assert_eq!(run(xml, "convertrecord").ends(1, cause).text(), "", "{xml}");
    }
    let deep = "<a>".repeat(100_000) + &"</a>".repeat(100_000);
    run(deep, "convertrecord").ends(1, "deeper than the limit of 256");
    let long = format!("<r><a>{}</a></r>", "x".repeat(5000));
    run(long, "convertrecord --max-buffer 1000").ends(1, "--max-buffer");
}

#[test]
fn encodings_are_taken_from_the_declaration_or_the_mark() {
    let document = |name: &str| format!("<?xml version='1.0' encoding='{name}'?><r><a b='é'/></r>");
    let latin = |name: &str| document(name).chars().map(|it| it as u8).collect::<Vec<_>>();
    let wide = format!("\u{FEFF}{}", document("UTF-16"));
    let wide: Vec<_> = wide.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for file in [
        latin("ISO-8859-1"),
        wide,
        document("utf-16").into(),
        format!("\u{FEFF}{}", document("UTF-8")).into(),
    ] {
        assert_eq!(read(file, ""), "{'b':'é'}");
    }
    run(latin("UTF-8"), "convertrecord").ends(1, "--charset");
    assert_eq!(read(latin("UTF-8"), "--charset latin1"), "{'b':'é'}");
    let changed = run(latin("ISO-8859-1"), "updaterecord b=è€").stdout;
    assert!(changed.ends_with(b"<r><a b=\"\xE8&#8364;\"/></r>"));
}

#[test]
fn entities_of_a_dtd_are_never_expanded() {
    let xml = "<!DOCTYPE r [<!ENTITY e 'secret'><!ENTITY f SYSTEM 'a'>]><r><a>&e;</a><a b='&e;'/><a>&f;</a><a>x</a></r>";
    assert_eq!(run(xml, "convertrecord").ends(1, "never expanded").text(), "{\"value\":\"x\"}\n");
}

#[test]
fn a_failed_record_is_kept_for_the_same_flags() {
    let dir = Sandbox::new();
    let flags = "--records-at /rss/channel/item --keep id";
    let script = format!("getfile a.xml | convertrecord {flags} --require creator --failure bad");
    dir.write("a.xml", FEED).sh(&script).says("line 10, record 2");
    let run = dir.sh(&format!("cat bad/*/* | convertrecord {flags}"));
    assert_eq!(run.frames()[0].text(), "{\"id\":\"2\"}\n");
}

#[test]
fn any_key_is_written_as_a_name_that_reads_back() {
    let json = r#"{"Unit Price":"<1> & \"2\"","1st":" a\r\n","":"x","a:b":"y","_x0041_":"z","😀":["1","2"],"größe":{"n":null,"m":"1"}}"#;
    let xml = run(json, "convertrecord --output-format xml").ok();
    assert!(
        xml.contains(
            "<records>\n<record><Unit_x0020_Price>&lt;1&gt; &amp; \"2\"</Unit_x0020_Price>"
        )
    );
    assert_eq!(run(xml, "convertrecord").ok().trim_end(), json);
    let run = run("{\"a\":\"\\u0001\"}\n{\"a\":1}", "convertrecord --output-format xml");
    assert!(
        run.ends(1, "U+0001")
            .text()
            .ends_with("<records>\n<record><a>1</a></record>\n</records>\n")
    );
}

#[test]
fn the_names_around_records_can_be_chosen() {
    let write = |json: &str, path: &str| {
        run(
            json,
            &format!(
                "convertrecord --output-format xml --no-final-newline --output-records-at {path}"
            ),
        )
    };
    let (one, declaration) = (r#"{"n":[8,10],"q":null}"#, r#"<?xml version="1.0" ?>"#);
    let hive = "<hive><n>8</n><n>10</n><q></q></hive>";
    assert_eq!(write(one, "/a/b/hive").ok(), format!("{declaration}<a><b>{hive}</b></a>"));
    assert_eq!(write(one, "/hive").ok(), format!("{declaration}{hive}"));
    write(&one.repeat(2), "/hive").ends(1, "one root");
}

#[test]
fn updaterecord_leaves_all_else_as_it_was() {
    let update = |flags: &str| run(FEED, &format!("updaterecord --records-at //item {flags}")).ok();
    assert_eq!(update("'id=${id}'"), FEED);
    let requoted = FEED.replace("id='1'", "id=\"1\"").replace("id='2'", "id=\"2\"");
    assert_eq!(update("'id=n${id}'"), requoted.replace("id=\"", "id=\"n"));
    assert_eq!(
        update("'height.value=<1'"),
        requoted.replace("4.50", "&lt;1").replace("1.2", "&lt;1")
    );
    let added = requoted
        .replace("spring</tag>", "spring</tag><ok>y</ok>")
        .replace("]]></tag>", "]]></tag><ok>y</ok>");
    assert_eq!(update("ok=y"), added);
    let second = FEED.lines().nth(9).unwrap();
    assert_eq!(update("--where '${id:equals(1)}'"), FEED.replace(&format!("\n{second}"), ""));
    let without = update("--drop tag,id");
    assert!(
        without.contains("<item><height>1.2</height></item>")
            && without.contains("<!-- on leave -->")
    );
}

#[test]
fn each_piece_of_a_split_is_a_whole_document() {
    let split = |xml: &str, flags: &str| -> Vec<String> {
        let script = format!("getfile a.xml | splitrecord --records-at //item {flags}");
        Sandbox::new().write("a.xml", xml).sh(&script).frames().iter().map(|it| it.text()).collect()
    };
    let second = FEED.lines().nth(9).unwrap();
    let pieces = split(FEED, "--records 1");
    assert_eq!(pieces[0], FEED.replace(&format!("\n{second}"), ""));
    assert!(pieces[1].ends_with(&format!("<title>Harbour</title>\n{second}\n</channel></rss>\n")));
    let nested = "<r><o n='1'><item a='1'/></o><o n='2'><item a='2'/><item a='3'/></o></r>";
    let expected = [
        "<r><o n='1'><item a='1'/></o><o n='2'><item a='2'/></o></r>\n",
        "<r><o n='2'><item a='3'/></o></r>\n",
    ];
    assert_eq!(split(nested, "--records 2"), expected);
}

#[test]
fn a_name_with_its_prefix_is_a_near_name() {
    for (command, near) in [
        ("convertrecord --keep dc:creator,height", "creator"),
        ("convertrecord --drop dc:creator", "creator"),
        ("convertrecord --rename dc:creator=by", "creator"),
        ("convertrecord --keep @id", "id"),
        ("convertrecord --keep height.x:unit", "unit"),
        ("updaterecord dc:creator=x", "creator"),
        (r#"updaterecord 'by=${"dc:creator"}'"#, "creator"),
    ] {
        let run = run(FEED, &format!("{command} --records-at //item"));
        run.ends(1, &format!("did you mean \"{near}\"?"));
        assert!(!command.contains("--drop") || !run.text().contains("Ines"));
    }
    let clash = "<r xmlns:a='u'><i><link>1</link></i><i><link>2</link><a:link>3</a:link></i></r>";
    assert_eq!(read(clash, "--drop a:link"), "{'link':'1'} {'link':'2'}");
}

#[test]
fn an_element_that_stands_alone_is_a_list_where_the_schema_has_an_array() {
    let schema = r#"{"type":"record","name":"r","fields":[
        {"name":"n","type":{"type":"array","items":"int"}},
        {"name":"s","type":["null",{"type":"array","items":"string"}]},
        {"name":"o","type":["null",{"type":"array","items":{"type":"record","name":"o","fields":[
            {"name":"k","type":{"type":"array","items":"int"}}]}}]}]}"#;
    let xml = "<r><i><n>1</n><s>x</s><o><k>2</k></o></i><i><n>3</n><s/><o><k>4</k></o></i></r>";
    let sandbox = Sandbox::new();
    sandbox.write("s.avsc", schema).write("in.xml", xml);
    let expected = "{\"n\":[1],\"s\":[\"x\"],\"o\":[{\"k\":[2]}]}\n{\"n\":[3],\"s\":null,\"o\":[{\"k\":[4]}]}\n";
    assert_eq!(sandbox.sh("convertrecord --schema s.avsc in.xml").ok(), expected);
    let script = "convertrecord --schema s.avsc in.xml --output-format avro | convertrecord";
    assert_eq!(sandbox.sh(script).ok(), expected);
    let changed = sandbox.sh("updaterecord --schema s.avsc '/n[0]=7' in.xml").ok();
    assert_eq!(changed, xml.replace(['1', '3'], "7"));
}
