//! The primitives for a tab's memory and its raw trace.

use std::fs::File;

use async_trait::async_trait;
use serde_json::Value;

use crate::Result;

#[async_trait]
pub trait Profiling {
    /// The bytes in use after a garbage collection, array buffers included.
    async fn heap_bytes(&self) -> Result<f64>;

    /// Writes a V8 heap snapshot.
    async fn write_heap(&self, file: File) -> Result<()>;

    /// Calls the function in the page's own world, on the objects of this built-in class that survive a collection.
    async fn ask_live(&self, class: &str, function: &str) -> Result<Value>;

    async fn begin_trace(&self) -> Result<()>;

    /// In the format of Chrome's Performance panel.
    async fn end_trace(&self) -> Result<Vec<u8>>;
}
