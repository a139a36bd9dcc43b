//! Which links, controls and requests may change something on a server.
//! Words are one sign among several, since no list has every language.

mod address;
mod links;
mod requests;
mod words;

pub use address::{address_acts, address_has_proof, address_signs_in};
pub use links::{Caution, LinkSigns, why_link_may_act};
pub use requests::{is_background, may_write};
pub use words::{
    label_acts, label_commits, label_dismisses, label_signs_in, label_signs_out, label_signs_up,
};
