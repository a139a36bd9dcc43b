//! The readers of configs, flows and pipe lines: any input gives a value or a failure with a next step, and never a panic.

use pageglass_commands::COMMANDS;
use pageglass_model::Failure;
use pageglass_project::config::{shape, visual_qa};
use pageglass_session::flow::FlowFile;
use pageglass_store::json_file::JsonFile;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

const WORDS: &str = "steps routes path states name viewports width rules ignore preview command url baseUrl vars target \
    selector value what action type locator scenarios actions security timeout key viewport click navigate assert 375x812 /";

fn any_json() -> impl Strategy<Value = Value> {
    let word = || select(WORDS.split_whitespace().collect::<Vec<_>>()).prop_map(str::to_owned);
    let numbers = select(vec![json!(0), json!(-1), json!(375), json!(1e300), json!(u64::MAX)]);
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        numbers,
        word().prop_map(Value::from),
        ".{0,6}".prop_map(Value::from)
    ];
    leaf.prop_recursive(4, 24, 4, move |inner| {
        let fields = prop::collection::vec((word(), inner.clone()), 0..4)
            .prop_map(|fields| Value::Object(fields.into_iter().collect()));
        prop_oneof![1 => prop::collection::vec(inner, 0..3).prop_map(Value::from), 3 => fields]
    })
}

fn is_told<T>(outcome: Result<T, Failure>) -> bool {
    outcome.err().is_none_or(|failure| !failure.error.is_empty() && !failure.hint.is_empty())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_bytes_are_read_or_refused(bytes in prop::collection::vec(prop_oneof![any::<u8>(), select(b"{}[]\",:/*\n\xff\xfe\0".to_vec())], 0..40)) {
        prop_assert!(is_told(JsonFile::parse(&bytes)));
    }

    #[test]
    fn a_file_is_the_same_however_it_was_saved(value in any_json()) {
        let (value, read) = (json!({ "steps": value }), |bytes: &[u8]| JsonFile::parse(bytes).map(|file| file.value));
        let text = format!("\u{feff}// A note\n{value:#}").replace('\n', "\r\n");
        let wide: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        prop_assert_eq!([read(text.as_bytes()), read(&wide)], [Ok(value.clone()), Ok(value)]);
    }

    #[test]
    fn any_config_is_read_or_refused(value in any_json()) {
        let file = JsonFile::from(value);
        prop_assert!(is_told(shape::read(&file)) && is_told(visual_qa::translate(&file)));
    }

    #[test]
    fn any_flow_is_read_or_refused(value in any_json(), action in select(vec!["navigate", "waitFor", "assert", "fill"])) {
        let mut step = json!({ "action": action });
        value.as_object().into_iter().flatten().for_each(|(key, field)| step[key] = field.clone());
        prop_assert!(is_told(FlowFile::of(&value.into())) && is_told(FlowFile::of(&json!([step]).into())));
    }

    #[test]
    fn any_pipe_line_is_read_or_refused(value in any_json(), name in select(COMMANDS.all().map(|spec| spec.name).collect::<Vec<_>>())) {
        let mut line = json!({ "cmd": name });
        value.as_object().into_iter().flatten().for_each(|(key, field)| line[key] = field.clone());
        prop_assert!(is_told(COMMANDS.read_line(value)) && is_told(COMMANDS.read_line(line)));
    }
}
