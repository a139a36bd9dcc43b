pub mod deployment;
pub mod foreign;
pub mod secrets;
