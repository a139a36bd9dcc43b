//! Flows, macros and audits of a live page.

mod files;
mod live;
mod macros;

use std::path::Path;

use crate::support::{Project, page};

const PASSWORD: &str = "tr0ub4dor-horse";

/// A sign-in, and behind it a dialog whose `#note` has this colour.
fn desk(color: &str) -> String {
    page(&format!(
        r#"<form id="in"><label>Email <input id="email" maxlength="20"></label>
        <label>Password <input id="password" type="password"></label> <button id="go">Sign in</button></form>
        <p id="idle">Nothing happens here.</p><p id="hello" role="status"></p><button id="edit" hidden>Edit</button>
        <dialog id="box" aria-label="Edit profile"><p id="note" style="color: {color}">Saved as you type</p></dialog>
        <script>
          const [form, hello, edit, box] = ["in", "hello", "edit", "box"].map((id) => document.getElementById(id));
          form.onsubmit = (event) => {{
            event.preventDefault();
            if (form.password.value !== atob("dHIwdWI0ZG9yLWhvcnNl")) return void (hello.textContent = "Wrong");
            [hello.textContent, form.hidden, edit.hidden] = [`Hello, ${{form.email.value}}`, true, false];
            history.pushState(null, "", "/desk");
          }};
          edit.onclick = () => box.showModal();
        </script>"#
    ))
}

#[track_caller]
fn assert_store_lacks(project: &Project, secret: &str) {
    fn holders(path: &Path, secret: &str) -> Vec<String> {
        match path.read_dir() {
            Ok(entries) => entries.flat_map(|entry| holders(&entry.unwrap().path(), secret)).collect(),
            Err(_) if String::from_utf8_lossy(&std::fs::read(path).unwrap()).contains(secret) => {
                vec![path.display().to_string()]
            }
            Err(_) => Vec::new(),
        }
    }
    assert_eq!(holders(&project.path().join(".pageglass"), secret), [""; 0]);
}
