//! The commands: for each, its flags and its work on one FlowFile.

pub mod ackfile;
pub mod attributestojson;
pub mod compresscontent;
pub mod csv2json;
pub mod el_eval;
pub mod es_put;
pub mod evaluatejsonpath;
pub mod executescript;
pub mod extracttext;
pub mod flowcat;
pub mod generateflowfile;
pub mod getfile;
pub mod invokehttp;
pub mod json2csv;
pub mod mergecontent;
pub mod putfile;
pub mod replacetext;
pub mod routeonattribute;
pub mod routetext;
mod shared;
pub mod splitjson;
pub mod splitrecord;
pub mod splittext;
pub mod updateattribute;
pub mod updaterecord;
