//! Jayway's rules beyond the conformance cases, and the splitter held against the evaluator.

use std::io::BufReader;

use fastrand::Rng;

use super::*;
use crate::json::Kind;
use crate::json::tests::{damage, random_json};

const LIMIT: usize = 1 << 20;
const SHOP: &str = r#"{"n":[3,-9,6],"s":["a","b"],"none":[],"nil":null,"rows":[
    {"id":9007199254740993,"v":1.50,"t":["x","y"],"o":{"a":1,"b":[2]}},
    {"id":9007199254740992,"v":"1.5","t":[],"name":"Åsa/B"}]}"#;

fn read(path: &str) -> String {
    let document = Document::parse(SHOP.as_bytes()).unwrap();
    match Path::parse(path).unwrap().read(&document, LIMIT) {
        Ok(result) => result.unwrap_or("not found".into()).into(),
        Err(_) => "error".to_owned(),
    }
}

#[test]
fn functions() {
    for (path, expected) in [
        ("$.n.min()", "-9.0"),
        ("$.n.sum(1, $.n)", "1.0"),
        ("$.max($.n[1:2])", "-9.0"),
        ("$..v.sum()", "1.5"),
        ("$..t.length()", "2"),
        ("$.length($.n)", "3"),
        ("$.rows[0].o.keys()", r#"["a","b"]"#),
        ("$.rows.last().name", r#""Åsa/B""#),
        ("$.s.index(-2)", r#""a""#),
        (r#"$.s.concat("-", $.n)"#, r#""ab-3-96""#),
        ("$.s.append({k:1}, 'c')", r#"["a","b",{"k":1},"c"]"#),
        ("$.nil.length()", "null"),
        ("$.none.sum()", "error"),
        ("$.none.first()", "error"),
        ("$.rows[*].t.last()", r#"["y"]"#),
        ("$.n.nosuch()", "error"),
    ] {
        assert_eq!(read(path), expected, "{path}");
    }
    assert!("$.n.nosuch()".parse::<Path>().is_err());
}

#[test]
fn steps() {
    for (path, expected) in [
        ("$.n[2:0:-1]", "[6,-9]"),
        ("$.none[0][*]", "[]"),
        ("$.nope[*]", "not found"),
        ("$.nil[0:]", "not found"),
        ("$.nil[?(@)]", "error"),
        (" .a ", "[1]"),
        ("$.rows[1]name", r#""Åsa/B""#),
        (r"$['\u006e'][0]", "3"),
        ("$..[?(@ < 0)]", "[-9]"),
    ] {
        assert_eq!(read(path), expected, "{path}");
    }
}

#[test]
fn filters() {
    for (filter, expected) in [
        ("@.id == 9007199254740993", "[1.50]"),
        ("@.id < 9.007199254740993e15", r#"["1.5"]"#),
        ("@.v == 1.5", r#"[1.50,"1.5"]"#),
        ("@.v !== 15e-1", r#"["1.5"]"#),
        ("@.o == {'b':[2.0], 'a':1}", "[1.50]"),
        ("@.t ALL [x]", "[1.50]"),
        ("@.t contains 'y'||@.name contains 'sa'", r#"[1.50,"1.5"]"#),
        (r"@.name =~ /å.*\/b/iu", r#"["1.5"]"#),
        ("/y/ =~ @.t", "[1.50]"),
        ("@.t[?(@ == 'x')]", "[1.50]"),
        ("@.o exists false", r#"["1.5"]"#),
        ("@.t.first() == 'x'", "[1.50]"),
        ("@.t.length() == $.s.length()", "[1.50]"),
        ("@.name == null", "[]"),
        ("@.v nin $.nope || @.v nin 'x'", "[]"),
    ] {
        assert_eq!(read(&format!("$.rows[?({filter})].v")), expected, "{filter}");
    }
}

#[test]
fn refusals_name_the_mistake() {
    for (path, cause) in
        [("..a", "as in $..name"), ("$[?(@ =~ /a/ig)]", "flags dimsuUx, found 'g'")]
    {
        assert!(Path::parse(path).unwrap_err().to_string().contains(cause), "{path}");
    }
}

#[test]
fn edits_splice_the_text() {
    let document = Document::parse(br#"{"a":[1.10,{"a":[]},null],"b":{}}"#).unwrap();
    let put = Edit::Put { name: "a", json: "0" };
    for (path, edit, expected) in [
        ("$.a[-1]", Edit::Delete, Some(r#"{"a":[1.10,{"a":[]}],"b":{}}"#)),
        ("$.a[2,1,1]", Edit::Delete, Some(r#"{"a":[1.10],"b":{}}"#)),
        ("$..*", Edit::Delete, Some("{}")),
        ("$..a", Edit::Set("0"), Some(r#"{"a":0,"b":{}}"#)),
        ("$..a", Edit::Add("0"), Some(r#"{"a":[1.10,{"a":[0]},null,0],"b":{}}"#)),
        ("$.a[1:]", put, Some(r#"{"a":[1.10,{"a":0},null],"b":{}}"#)),
        ("$.b", put, Some(r#"{"a":[1.10,{"a":[]},null],"b":{"a":0}}"#)),
        ("$.c", put, None),
    ] {
        let edited = Path::parse(path).unwrap().edit(&document, edit, LIMIT).unwrap();
        assert_eq!(edited.as_deref(), expected, "{path}");
    }
    for (path, edit) in [("$", Edit::Delete), ("$.b", Edit::Add("0")), ("$.a", put)] {
        let edited = Path::parse(path).unwrap().edit(&document, edit, LIMIT);
        assert!(matches!(edited, Err(PathError::Unfit(_))), "{path}");
    }
}

const STEPS: &str = ".a .b .c .* [*] [*] [0] [1] [-1] [0,2] [2,0] [0,-1] [1:] [:2] [-2:] [0:-1:2] \
    [3:0:-1] ['b','a'] ['a','a'] ..a ..* ..[0] [?(@.a)] [?(@>0)] [?(@.b!=$.a)] .first() .keys()";

fn random_path(rng: &mut Rng) -> String {
    let steps: Vec<_> = STEPS.split(' ').collect();
    (0..rng.u8(..4)).fold("$".to_owned(), |path, _| path + rng.choice(&steps).unwrap())
}

#[test]
fn splitting_a_stream_agrees_with_the_evaluator_wherever_the_buffer_ends() {
    let mut rng = Rng::with_seed(3);
    let mut pieces_seen = 0;
    for _ in 0..4000 {
        let (json, path) = (random_json(&mut rng, 3, true), random_path(&mut rng));
        let (document, path) =
            (Document::parse(json.as_bytes()).unwrap(), path.parse::<Path>().unwrap());
        let expected = match path.read(&document, LIMIT) {
            Ok(Some(list)) if list.starts_with('[') => Ok(list.into_owned()),
            Ok(Some(other)) => Err(Miss::NotAnArray(Kind::of(other.as_bytes()[0]))),
            Ok(None) => Err(Miss::NotFound),
            Err(error) => Err(Miss::Refused(error)),
        };
        let input =
            BufReader::with_capacity(rng.choice([1, 2, 7, 40, 4096]).unwrap(), json.as_bytes());
        let (mut splitter, mut pieces) = (Splitter::new(input, &path, LIMIT), Vec::new());
        let miss = splitter.split(|piece| {
            pieces.push(String::from_utf8(piece.to_vec()).unwrap());
            Ok(())
        });
        let streamed = miss.unwrap().map_or(Ok(format!("[{}]", pieces.join(","))), Err);
        assert_eq!(streamed, expected, "{} on {json}", path.as_str());
        assert_eq!(splitter.peek().unwrap(), None);
        pieces_seen += pieces.len();
    }
    assert!(pieces_seen > 2000);
}

#[test]
fn splitting_agrees_with_serde_json_wherever_the_buffer_ends() {
    let (mut rng, path) = (Rng::with_seed(4), "$.*".parse().unwrap());
    for _ in 0..100 {
        let json =
            format!("[{}]", [0, 1, 2].map(|depth| random_json(&mut rng, depth, true)).join(" ,"));
        let expected: Vec<serde_json::Value> = serde_json::from_str(&json).unwrap();
        for capacity in 1..=json.len() {
            let input = BufReader::with_capacity(capacity, json.as_bytes());
            let mut pieces: Vec<serde_json::Value> = Vec::new();
            let miss = Splitter::new(input, &path, LIMIT).split(|piece| {
                pieces.push(serde_json::from_slice(piece)?);
                Ok(())
            });
            assert_eq!((miss.unwrap(), &pieces), (None, &expected), "{json} by {capacity}");
        }
    }
}

#[test]
fn a_fault_has_the_same_place_wherever_the_buffer_ends() {
    let (mut rng, path) = (Rng::with_seed(6), "$.*".parse().unwrap());
    for _ in 0..2000 {
        let elements = [0, 1, 2, 0, 1].map(|depth| random_json(&mut rng, depth, true));
        let mut json = elements.join(rng.choice([",", " ,\n"]).unwrap()).into_bytes();
        damage(&mut rng, &mut json);
        let json = [b"[", &*json, b"]"].concat();
        let [by_bytes, at_once] = [1, json.len()].map(|capacity| {
            let (input, mut pieces) = (BufReader::with_capacity(capacity, &*json), Vec::new());
            let miss = Splitter::new(input, &path, LIMIT).split(|piece| {
                pieces.push(piece.to_vec());
                Ok(())
            });
            (pieces, miss.map_err(|error| error.to_string()))
        });
        assert_eq!(by_bytes, at_once, "{}", String::from_utf8_lossy(&json));
    }
}

#[test]
fn any_text_is_refused_or_reads_and_edits_to_valid_json() {
    let scraps = "$ @ . .. [ ] ( ) [?( )] ' \" \\ \\u , : - 1 * ! == =~ /a/ && || é { } in \
        .sum( .append( .length( .index( -1e99 @.a $.b 'a'";
    let (mut rng, scraps) = (Rng::with_seed(5), scraps.split(' ').chain([" "]).collect::<Vec<_>>());
    let mut accepted = 0;
    for _ in 0..20_000 {
        let mut text = random_path(&mut rng);
        for _ in 0..rng.u8(..4) {
            let at = rng.choice(
                text.char_indices().map(|(at, _)| at).chain([text.len()]).collect::<Vec<_>>(),
            );
            text.insert_str(at.unwrap(), rng.choice(&scraps).unwrap());
        }
        let Ok(path) = Path::parse(&text) else { continue };
        accepted += 1;
        let json = random_json(&mut rng, 2, false);
        let document = Document::parse(json.as_bytes()).unwrap();
        let edits =
            [Edit::Delete, Edit::Set("0"), Edit::Add("0"), Edit::Put { name: "a", json: "0" }];
        let edited = path.edit(&document, rng.choice(edits).unwrap(), LIMIT);
        let read = path.read(&document, LIMIT).map(|result| result.map(String::from));
        for result in [read, edited].into_iter().flatten().flatten() {
            assert!(Document::parse(result.as_bytes()).is_ok(), "{text} on {json}: {result}");
        }
    }
    assert!(accepted > 5000);
}
