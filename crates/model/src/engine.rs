//! The browser engines.

use crate::named::named;

named!(EngineName { Chromium = "chromium", Firefox = "firefox", Webkit = "webkit" });

impl EngineName {
    pub fn parse(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|engine| engine.name() == name)
    }
}
