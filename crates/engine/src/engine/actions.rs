//! Input as WebDriver's actions, which its classic and its bidirectional protocol share.

use serde_json::{Value, json};

use super::{Button, Key, KeyStroke, Modifiers, Pointer};

/// The code points that WebDriver gives to keys that type nothing.
fn code_point(key: &str) -> Option<char> {
    let function_key = key.strip_prefix('F').and_then(|number| number.parse::<u32>().ok());
    let offset = match key {
        "Backspace" => 0x03,
        "Tab" => 0x04,
        "Enter" => 0x06,
        "Shift" => 0x08,
        "Control" => 0x09,
        "Alt" => 0x0a,
        "Pause" => 0x0b,
        "Escape" => 0x0c,
        "PageUp" => 0x0e,
        "PageDown" => 0x0f,
        "End" => 0x10,
        "Home" => 0x11,
        "ArrowLeft" => 0x12,
        "ArrowUp" => 0x13,
        "ArrowRight" => 0x14,
        "ArrowDown" => 0x15,
        "Insert" => 0x16,
        "Delete" => 0x17,
        "Meta" => 0x3d,
        _ => 0x30 + function_key.filter(|number| (1..=12).contains(number))?,
    };
    char::from_u32(0xe000 + offset)
}

/// None for a key that WebDriver has no name for.
fn value_of(Key { key, .. }: &Key) -> Option<String> {
    code_point(key).map(String::from).or_else(|| (key.chars().count() == 1).then(|| key.clone()))
}

fn keyboard(actions: Vec<Value>) -> Value {
    json!({ "type": "key", "id": "keyboard", "actions": actions })
}

pub fn of_strokes(strokes: &[KeyStroke]) -> crate::Result<Value> {
    let action = |KeyStroke { key, is_down, .. }: &KeyStroke| {
        let value = value_of(key).ok_or_else(|| {
            let error = format!("WebDriver has no {} key", key.key);
            pageglass_model::Failure::new(error, "Use --engine chromium.")
        })?;
        Ok(json!({ "type": if *is_down { "keyDown" } else { "keyUp" }, "value": value }))
    };
    Ok(json!([keyboard(strokes.iter().map(action).collect::<crate::Result<_>>()?)]))
}

/// Several sources act in step, so each pauses while another has its turn.
pub fn of_pointer(events: &[(Pointer, (f64, f64))], held: Modifiers) -> Value {
    let number = |button| match button {
        Button::Left => 0,
        Button::Middle => 1,
        Button::Right => 2,
    };
    let Modifiers { alt, control, meta, shift } = held;
    let modifiers = [("Alt", alt), ("Control", control), ("Meta", meta), ("Shift", shift)];
    let keys = |kind: &'static str| {
        let down = modifiers.iter().filter(|(_, is_held)| *is_held);
        down.map(move |(key, _)| ("key", json!({ "type": kind, "value": code_point(key) })))
    };
    let (mut turns, mut last) = (keys("keyDown").collect::<Vec<_>>(), None);
    for &(event, (x, y)) in events {
        // The pointer cannot leave the viewport, so it rests in the corner.
        let at = (x.max(0.0) as i64, y.max(0.0) as i64);
        if last.replace(at) != Some(at) || matches!(event, Pointer::Move | Pointer::Drag) {
            turns.push(("pointer", json!({ "type": "pointerMove", "x": at.0, "y": at.1, "duration": 0 })));
        }
        turns.extend(match event {
            Pointer::Move | Pointer::Drag => None,
            Pointer::Down(button, _) => {
                Some(("pointer", json!({ "type": "pointerDown", "button": number(button) })))
            }
            Pointer::Up(button, _) => {
                Some(("pointer", json!({ "type": "pointerUp", "button": number(button) })))
            }
            Pointer::Wheel(right, down) => Some((
                "wheel",
                json!({ "type": "scroll", "x": at.0, "y": at.1, "deltaX": right as i64, "deltaY": down as i64 }),
            )),
        });
    }
    turns.extend(keys("keyUp"));
    let source = |(kind, id)| {
        let own = turns.iter().map(|(owner, action)| match *owner == kind {
            true => action.clone(),
            false => json!({ "type": "pause" }),
        });
        let has_turn = turns.iter().any(|(owner, _)| *owner == kind);
        has_turn.then(|| json!({ "type": kind, "id": id, "actions": own.collect::<Vec<_>>() }))
    };
    [("key", "keyboard"), ("pointer", "mouse"), ("wheel", "wheel")].into_iter().filter_map(source).collect()
}
