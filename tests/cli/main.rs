//! Tests that run the real binaries, a module per command or topic.

mod ackfile;
mod csv2json;
mod el_eval;
mod es_put;
mod evaluatejsonpath;
mod executescript;
mod extracttext;
mod flowcat;
mod getfile;
mod manuals;
mod opensearch;
mod putfile;
mod receipts;
mod replacetext;
mod routeonattribute;
mod splitjson;
mod splittext;
mod stage;
mod support;
mod text_cases;
mod updateattribute;
mod updaterecord;
