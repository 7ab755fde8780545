//! Encrypting secrets, keeping them out of what is written, and signing what is sent.

pub mod cipher;
pub mod jwt;
pub mod login;
pub mod secrets;
pub mod signing;
pub mod tls;
pub mod variables;
