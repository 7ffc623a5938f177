//! `el-eval`.
