//! One step as Playwright's calls. None means that it has no equivalent.

use pageglass_project::target::address_of;
use serde_json::Value;

use super::literal;
use crate::command::Context;
use crate::macros::Recording;
use crate::vars::PLACEHOLDER;

pub struct Writer<'a> {
    pub recording: &'a Recording,
    pub context: &'a Context,
    /// The page, or the frame that a step chose.
    pub scope: String,
}

impl Writer<'_> {
    /// An expression for text that may hold parameters.
    fn text(&self, value: &Value) -> Option<String> {
        let text =
            value.as_str().map(str::to_owned).or_else(|| value.as_number().map(ToString::to_string))?;
        let (mut parts, mut done) = (Vec::new(), 0);
        for found in
            PLACEHOLDER.captures_iter(&text).filter(|found| self.recording.params.contains_key(&found[1]))
        {
            let whole = found.get_match();
            parts.extend((done < whole.start()).then(|| literal(&text[done..whole.start()])));
            parts.push(format!("params[{}]", literal(&found[1])));
            done = whole.end();
        }
        parts.extend((done < text.len() || parts.is_empty()).then(|| literal(&text[done..])));
        Some(parts.join(" + "))
    }

    fn list(&self, value: &Value) -> Option<String> {
        let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        Some(format!(
            "[{}]",
            items.iter().map(|item| self.text(item)).collect::<Option<Vec<_>>>()?.join(", ")
        ))
    }

    fn css(&self, selector: &Value) -> Option<String> {
        let parts = selector.as_str()?.split(">>>").map(|part| self.text(&part.trim().into()));
        Some(match &parts.collect::<Option<Vec<_>>>()?[..] {
            [only] => format!("{}.locator({only})", self.scope),
            parts => format!("(await across({}, {}))", self.scope, parts.join(", ")),
        })
    }

    fn target(&self, line: &Value) -> Option<String> {
        let (scope, exact) = (&self.scope, line["exact"] == true);
        let found = match (self.text(&line["role"]), self.text(&line["name"]), self.text(&line["text"])) {
            _ if line.get("selector").is_some() => self.css(&line["selector"])?,
            (_, _, Some(text)) => format!("{scope}.getByText({text}, {{ exact: {exact} }})"),
            (_, Some(name), _) if line["role"] == "text" || line["role"] == "clickable" => {
                format!("{scope}.getByText({name}, {{ exact: {exact} }})")
            }
            (Some(role), Some(name), _) => {
                format!("{scope}.getByRole({role}, {{ name: {name}, exact: {exact} }})")
            }
            (Some(role), None, _) => format!("{scope}.getByRole({role})"),
            (None, Some(name), _) => {
                let by_role =
                    |role| format!(".or({scope}.getByRole(\"{role}\", {{ name: {name}, exact: {exact} }}))");
                format!(
                    "{scope}.getByLabel({name}, {{ exact: {exact} }}){}{}",
                    by_role("button"),
                    by_role("link")
                )
            }
            (None, None, None) => return None,
        };
        Some(line["nth"].as_u64().map_or(found.clone(), |nth| format!("{found}.nth({nth})")))
    }

    pub fn step(&mut self, line: &Value) -> Option<String> {
        let (target, value) = (self.target(line), self.text(&line["value"]));
        let call = match self.context.commands().find(line["cmd"].as_str()?)?.name {
            "goto" => {
                self.scope = "page".into();
                format!("page.goto({})", self.address(&line["url"])?)
            }
            "back" => "page.goBack()".into(),
            "forward" => "page.goForward()".into(),
            "reload" => "page.reload()".into(),
            verb @ ("click" | "dblclick") => format!("{}.{verb}({})", target?, press_options(line)),
            verb @ ("hover" | "check" | "uncheck") => format!("{}.{verb}()", target?),
            "fill" => format!("{}.fill({})", target?, value?),
            "select" => format!("{}.selectOption({})", target?, self.list(&line["value"])?),
            "upload" => format!("upload({}, {})", target?, self.list(&line["files"])?),
            "type" => match target {
                Some(target) => format!("{target}.pressSequentially({})", value?),
                None => format!("page.keyboard.type({})", value?),
            },
            "press" => {
                let key = line["key"].as_str()?.split('+').map(key_name).collect::<Vec<_>>().join("+");
                format!("{}.press({})", target.unwrap_or("page.keyboard".into()), self.text(&key.into())?)
            }
            "fill-form" => {
                let set = |field| {
                    Some(format!("setField({}, {})", self.target(field)?, self.text(&field["value"])?))
                };
                line["fields"].as_array()?.iter().map(set).collect::<Option<Vec<_>>>()?.join(";\n  await ")
            }
            "drag" => format!("{}.dragTo({})", self.css(&line["from"])?, self.css(&line["to"])?),
            "scroll" if line.get("direction").is_none() => format!("{}.scrollIntoViewIfNeeded()", target?),
            "scroll" if target.is_none() => format!("page.mouse.wheel({})", wheel(line)?),
            "download" => format!("Promise.all([page.waitForEvent(\"download\"), {}.click()])", target?),
            "eval" if self.scope == "page" => format!("page.evaluate({})", self.text(&line["expression"])?),
            "wait" => self.wait(line)?,
            "assert" => self.assertion(line)?,
            "frame" => {
                let inner = self.css(&line["target"]).filter(|_| line["target"] != "main");
                self.scope = inner.map_or("page".into(), |owner| format!("{owner}.contentFrame()"));
                return Some("// The next steps are in another frame.".into());
            }
            "dialog" => {
                let answer = match line["policy"].as_str()? {
                    "accept" => format!("accept({})", self.text(&line["text"]).unwrap_or_default()),
                    "dismiss" => "dismiss()".into(),
                    _ => return None,
                };
                return Some(format!(
                    "page.removeAllListeners(\"dialog\");\n  page.on(\"dialog\", (dialog) => dialog.{answer});"
                ));
            }
            _ => return None,
        };
        line.get("headers").is_none().then(|| format!("await {call};"))
    }

    fn address(&self, url: &Value) -> Option<String> {
        let (written, text) = (url.as_str()?, self.text(url)?);
        let page = self.context.workspace().readable(written.as_ref()).ok();
        Some(match page.map(|path| if path.is_dir() { path.join("index.html") } else { path }) {
            Some(page) if page.is_file() && written.ends_with(&*page.file_name()?.to_string_lossy()) => {
                format!("pathToFileURL({text}).href")
            }
            Some(page) if page.is_file() => format!("pathToFileURL({text} + \"/index.html\").href"),
            _ if written.starts_with(['/', '?', '#']) => format!("new URL({text}, page.url()).href"),
            _ if written.contains("://") || written == "about:blank" => text,
            _ => {
                let scheme = address_of(written, self.context.workspace()).ok()??.scheme().to_owned();
                self.text(&format!("{scheme}://{written}").into())?
            }
        })
    }

    fn assertion(&self, line: &Value) -> Option<String> {
        let (target, not) = (self.target(line), if line["not"] == true { ".not" } else { "" });
        let expect = |subject: &str, claim: String| format!("expect({subject}){not}.{claim}");
        let poll = |read: String| {
            let claims = [
                ("equals", "toBe({})"),
                ("contains", "toContain({})"),
                ("matches", "toMatch(new RegExp({}))"),
            ];
            let claim =
                claims.iter().find_map(|(key, call)| Some(call.replace("{}", &self.text(&line[key])?)))?;
            Some(format!("expect.poll(async () => {read}){not}.{claim}"))
        };
        match line["what"].as_str()? {
            "text" => {
                let target = target.unwrap_or_else(|| format!("{}.locator(\"body\")", self.scope));
                poll(format!(r#"(await {target}.innerText()).replace(/\s+/g, " ").trim()"#))
            }
            "value" => poll(format!("{}.inputValue()", target?)),
            "url" => poll("page.url()".into()).or_else(|| self.url_claim(&line["pattern"], not)),
            "exists" if line.get("min").is_some() || line.get("max").is_some() => None,
            "exists" => Some(match line["count"].as_u64() {
                Some(count) => expect(&target?, format!("toHaveCount({count})")),
                None => expect(&format!("{}.first()", target?), "toBeAttached()".into()),
            }),
            what @ ("state" | "visible" | "hidden") => {
                let claim = match line["state"].as_str().unwrap_or(what) {
                    "unchecked" => "toBeChecked({ checked: false })".into(),
                    state @ ("visible" | "hidden" | "enabled" | "disabled" | "checked" | "focused") => {
                        format!("toBe{}()", key_name(state))
                    }
                    _ => return None,
                };
                Some(expect(&target?, claim))
            }
            _ => None,
        }
    }

    fn url_claim(&self, pattern: &Value, not: &str) -> Option<String> {
        let pattern = self.text(pattern)?;
        let source = format!(r#"({pattern}).replace(/[^\w*]/g, "\\$&").replaceAll("*", ".*")"#);
        Some(format!("expect(page){not}.toHaveURL(new RegExp({source}))"))
    }

    fn wait(&self, line: &Value) -> Option<String> {
        let (pattern, not) = (&line["pattern"], if line["gone"] == true { ".not" } else { "" });
        Some(match line["what"].as_str()? {
            "text" => format!(
                "expect({}.locator(\"body\")){not}.toContainText({}, {{ ignoreCase: true, useInnerText: true }})",
                self.scope,
                self.text(pattern)?
            ),
            "selector" => format!(
                "expect({}.filter({{ visible: true }}).first()){not}.toBeVisible()",
                self.css(pattern)?
            ),
            "url" => self.url_claim(pattern, not)?,
            "network-idle" => "page.waitForLoadState(\"networkidle\")".into(),
            "time" => format!("page.waitForTimeout({})", pattern.as_str()?.parse::<u32>().ok()?),
            _ => return None,
        })
    }
}

/// Playwright knows each key by one name.
fn key_name(key: &str) -> String {
    match key.to_lowercase().as_str() {
        "ctrl" => "Control".into(),
        "cmd" | "command" => "Meta".into(),
        "esc" => "Escape".into(),
        "return" => "Enter".into(),
        way @ ("up" | "down" | "left" | "right") => format!("Arrow{}{}", way[..1].to_uppercase(), &way[1..]),
        _ if key.len() > 1 && key.starts_with(|letter: char| letter.is_ascii_lowercase()) => {
            key[..1].to_uppercase() + &key[1..]
        }
        _ => key.into(),
    }
}

fn press_options(line: &Value) -> String {
    let button = line["button"].as_str().map(|button| format!("button: {}", literal(button)));
    let held = line["modifiers"].as_str().map(|keys| {
        format!(
            "modifiers: [{}]",
            keys.split('+').map(|key| literal(&key_name(key))).collect::<Vec<_>>().join(", ")
        )
    });
    let options: Vec<String> = button.into_iter().chain(held).collect();
    if options.is_empty() { String::new() } else { format!("{{ {} }}", options.join(", ")) }
}

fn wheel(line: &Value) -> Option<String> {
    let pixels = line["px"].as_u64().unwrap_or(700);
    Some(match line["direction"].as_str()? {
        "up" => format!("0, -{pixels}"),
        "down" => format!("0, {pixels}"),
        "left" => format!("-{pixels}, 0"),
        "right" => format!("{pixels}, 0"),
        "top" => "0, -1e7".into(),
        "bottom" => "0, 1e7".into(),
        _ => return None,
    })
}
