//! Console, network, downloads, emulation and assertions.
