//! Base64, digests and name-based UUIDs, all of the subject's UTF-8 bytes.

use base64::Engine;
use base64::engine::general_purpose::{GeneralPurpose, PAD_INDIFFERENT};
use sha2::Digest;

use super::prelude::*;
use crate::java::number::is_digits;

pub(super) const FAMILY: Family = Family {
    title: "Base64, hashes and UUIDs",
    functions: &[
        function("base64Encode", Type::String, Body::Text(|s, _| Ok(BASE64.encode(&*s).into())))
            .summary("The subject in standard Base64, padded and on one line.")
            .examples(&[("login=ada:pw", "${login:base64Encode()}", "YWRhOnB3")]),
        function("base64Decode", Type::String, Body::Text(base64_decode))
            .summary("The text that the subject encodes in standard Base64. Padding may be left out, whitespace fails, and bytes that are not UTF-8 become U+FFFD.")
            .examples(&[("token=YWRhOnB3", "${token:base64Decode()}", "ada:pw")]),
        function("hash", Type::String, Body::Text(hash))
            .takes(&[compiled::<Algorithm>("algorithm")])
            .summary("The subject's digest in lower-case hex. `algorithm` is MD2, MD5, SHA-1, SHA-224, SHA-256, SHA-384, SHA-512, SHA-512/224, SHA-512/256 or SHA3-224 to SHA3-512, in any letter case.")
            .examples(&[("word=abc", "${word:hash('MD5')}", "900150983cd24fb0d6963f7d28e17f72")]),
        function("UUID3", Type::String, Body::Text(uuid3))
            .takes(NAMESPACE)
            .summary("The version 3 (MD5) UUID of the subject within the UUID `namespace`. A null namespace is all zeros.")
            .examples(&[("host=python.org", "${host:UUID3('6ba7b810-9dad-11d1-80b4-00c04fd430c8')}", "6fa459ea-ee8a-3ca4-894e-db77e160355e")]),
        function("UUID5", Type::String, Body::Text(uuid5))
            .takes(NAMESPACE)
            .summary("The version 5 (SHA-1) UUID of the subject within the UUID `namespace`. It makes a document id that is the same in every run.")
            .examples(&[("host=python.org", "${host:UUID5('6ba7b810-9dad-11d1-80b4-00c04fd430c8')}", "886313e1-3b8a-5372-9b90-0c9aee199e5d")]),
    ],
};

const NAMESPACE: &[Parameter] = &[compiled::<Namespace>("namespace")];

static BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    PAD_INDIFFERENT.with_decode_allow_trailing_bits(true),
);

fn base64_decode<'a>(subject: Cow<'a, str>, _: Arguments<'a>) -> Outcome<'a> {
    // Java takes all of the padding or none of it.
    let is_half_padded = subject.ends_with('=') && !subject.len().is_multiple_of(4);
    match BASE64.decode(&*subject) {
        Ok(bytes) if !is_half_padded => Ok(String::from_utf8_lossy(&bytes).into_owned().into()),
        _ => Err(EvalError::new(format_args!("{} is not standard Base64", quoted(&subject)))),
    }
}

struct Algorithm(fn(&[u8]) -> String);

impl Compile for Algorithm {
    fn compile(name: &str) -> Result<Algorithm, String> {
        Ok(Algorithm(match name.to_ascii_uppercase().as_str() {
            "MD2" => hex_digest::<md2::Md2>,
            "MD5" => hex_digest::<md5::Md5>,
            "SHA" | "SHA1" | "SHA-1" => hex_digest::<sha1::Sha1>,
            "SHA224" | "SHA-224" => hex_digest::<sha2::Sha224>,
            "SHA256" | "SHA-256" => hex_digest::<sha2::Sha256>,
            "SHA384" | "SHA-384" => hex_digest::<sha2::Sha384>,
            "SHA512" | "SHA-512" => hex_digest::<sha2::Sha512>,
            "SHA512/224" | "SHA-512/224" => hex_digest::<sha2::Sha512_224>,
            "SHA512/256" | "SHA-512/256" => hex_digest::<sha2::Sha512_256>,
            "SHA3-224" => hex_digest::<sha3::Sha3_224>,
            "SHA3-256" => hex_digest::<sha3::Sha3_256>,
            "SHA3-384" => hex_digest::<sha3::Sha3_384>,
            "SHA3-512" => hex_digest::<sha3::Sha3_512>,
            _ => {
                let known = "MD2, MD5, SHA-1, SHA-256, SHA-512, SHA3-256 or another of their sizes";
                return Err(format!("expected {known}, but found {}", quoted(name)));
            }
        }))
    }
}

fn hex_digest<D: Digest>(bytes: &[u8]) -> String {
    let digest = D::digest(bytes);
    let digit = |nibble: u8| nibble + if nibble < 10 { b'0' } else { b'a' - 10 };
    let mut hex = vec![0; 2 * digest.len()];
    for (pair, byte) in hex.chunks_exact_mut(2).zip(digest.iter()) {
        pair.copy_from_slice(&[digit(byte >> 4), digit(byte & 15)]);
    }
    String::from_utf8(hex).expect("hex digits are ASCII")
}

fn hash<'a>(subject: Cow<'a, str>, args: Arguments<'a>) -> Outcome<'a> {
    Ok(args.required::<Algorithm>(0)?.0(subject.as_bytes()).into())
}

struct Namespace(u128);

impl Compile for Namespace {
    /// As `UUID.fromString`, which takes groups of any width and keeps their low digits.
    fn compile(text: &str) -> Result<Namespace, String> {
        const GROUP_BITS: [u32; 5] = [32, 16, 16, 16, 48];
        let mut groups = text.split('-');
        let value = GROUP_BITS.into_iter().try_fold(0, |value: u128, bits| {
            let digits = groups.next().filter(|digits| is_digits(digits, 16))?;
            Some(value << bits | (u128::from_str_radix(digits, 16).ok()? % (1 << bits)))
        });
        let value = value.filter(|_| groups.next().is_none() && text.len() <= 36);
        value.map(Namespace).ok_or_else(|| format!("{} is not a UUID", quoted(text)))
    }
}

fn name_digest<D: Digest>(name: &str, args: Arguments) -> Result<[u8; 16], EvalError> {
    let namespace = args.compiled::<Namespace>(0)?.map_or(0, |namespace| namespace.0);
    let digest = D::new().chain_update(namespace.to_be_bytes()).chain_update(name).finalize();
    Ok(*digest.first_chunk().expect("MD5 and SHA-1 have at least 16 bytes"))
}

fn uuid3<'a>(subject: Cow<'a, str>, args: Arguments<'a>) -> Outcome<'a> {
    let digest = name_digest::<md5::Md5>(&subject, args)?;
    Ok(uuid::Builder::from_md5_bytes(digest).into_uuid().to_string().into())
}

fn uuid5<'a>(subject: Cow<'a, str>, args: Arguments<'a>) -> Outcome<'a> {
    let digest = name_digest::<sha1::Sha1>(&subject, args)?;
    Ok(uuid::Builder::from_sha1_bytes(digest).into_uuid().to_string().into())
}
