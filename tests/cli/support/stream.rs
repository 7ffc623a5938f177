//! Streams as plain values.

use std::collections::BTreeMap;
use std::io::Read;

use flowfile_tools::{FlowFile, Reader, Writer};

#[derive(Debug, PartialEq)]
pub struct Frame {
    pub attributes: BTreeMap<String, String>,
    pub content: Vec<u8>,
}

impl Frame {
    pub fn get(&self, name: &str) -> Option<&str> {
        self.attributes.get(name).map(String::as_str)
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.content).into_owned()
    }
}

/// The bytes of one frame.
pub fn frame(attributes: &[(&str, &str)], content: impl AsRef<[u8]>) -> Vec<u8> {
    let flowfile = FlowFile::new(attributes.iter().copied().collect(), content.as_ref().to_vec());
    let mut writer = Writer::new(Vec::new());
    writer.write(&flowfile).unwrap();
    writer.into_inner()
}

#[track_caller]
pub fn frames(stream: &[u8]) -> Vec<Frame> {
    let (mut reader, mut frames) = (Reader::new(stream), Vec::new());
    while let Some(flowfile) = reader.read().unwrap() {
        let mut content = Vec::new();
        flowfile.content().reader().read_to_end(&mut content).unwrap();
        let pairs = flowfile.attributes().iter().map(|(name, value)| (name.into(), value.into()));
        frames.push(Frame { attributes: pairs.collect(), content });
    }
    frames
}
