//! JSON scanning and JsonPath.
