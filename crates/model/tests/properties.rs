//! What must hold of ids, the origin policy and redaction for any input. Nothing here opens a socket.

use std::net::Ipv4Addr;

use pageglass_model::finding::stable_id;
use pageglass_model::policy::{Endpoint, Policy, Refusal};
use pageglass_model::redact::{MASK, Redactor};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn verdict(policy: &Policy, url: &str) -> Option<Result<(), Refusal>> {
    Endpoint::of_url(url).map(|endpoint| policy.check(&endpoint))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn ids_are_equal_only_for_equal_parts(one in prop::collection::vec("[ab]{0,2}", 0..3), two in prop::collection::vec("[ab]{0,2}", 0..3)) {
        let id = |parts: &[String]| stable_id("fnd", &parts.iter().map(String::as_str).collect::<Vec<_>>());
        prop_assert_eq!(id(&one) == id(&two), one == two);
        prop_assert!(id(&one).strip_prefix("fnd_").is_some_and(|digits| digits.len() == 12 && u64::from_str_radix(digits, 16).is_ok()));
    }

    #[test]
    fn a_link_local_address_is_refused_however_it_is_spelt(third: u8, fourth: u8, port in 1u16..) {
        let address = Ipv4Addr::new(169, 254, third, fourth);
        let number = address.to_bits();
        let spellings = [address.to_string(), number.to_string(), format!("{number:#x}"), format!("0251.0376.{third}.{fourth}"), format!("[::ffff:{address}]")];
        for url in spellings.map(|host| format!("http://{host}:{port}/")) {
            let listed = Policy::lockdown(Endpoint::of_url(&url).into_iter().collect());
            prop_assert_eq!([verdict(&Policy::default(), &url), verdict(&listed, &url)], [Some(Err(Refusal::Metadata)); 2]);
        }
    }

    #[test]
    fn lockdown_lets_through_one_host_and_port_and_no_lookalike(name in "[a-z]{1,8}", port in 1u16..u16::MAX, path in "[a-z/@.?#]{0,12}") {
        let (host, other) = (format!("{name}.test"), port + 1);
        let policy = Policy::lockdown(Endpoint::named(&host, port).into_iter().collect());
        prop_assert_eq!(verdict(&policy, &format!("http://{}:{port}/{path}", host.to_uppercase())), Some(Ok(())));
        for lookalike in [format!("{host}:{other}"), format!("a.{host}:{port}"), format!("{host}.a:{port}"), format!("{host}:{port}@a.example")] {
            prop_assert_eq!(verdict(&policy, &format!("http://{lookalike}/{path}")), Some(Err(Refusal::Lockdown)));
        }
    }

    #[test]
    fn a_known_secret_is_masked_in_each_spelling(secret in "[A-Z][0-9a-z \"&é%\\\\]{6,20}[0-9]", before in "[a-z =]{0,12}", after in "[a-z ]{0,12}") {
        let redactor = Redactor::unconfigured().knowing([secret.clone()]);
        let quoted = serde_json::to_string(&secret).unwrap_or_default();
        let in_form: String = url::form_urlencoded::byte_serialize(secret.as_bytes()).collect();
        for spelling in [&secret, &quoted[1..quoted.len() - 1], &in_form] {
            let masked = redactor.text(&format!("{before}{spelling}{after}"));
            prop_assert!(masked.contains(MASK) && !masked.contains(spelling), "{}", masked);
        }
    }

    #[test]
    fn masking_twice_changes_no_more(text in "(token=|password: \"|Bearer |https://a:|@|&|[a-z0-9]{1,9}| |é){0,8}") {
        let once = Redactor::unconfigured().text(&text);
        prop_assert_eq!(Redactor::unconfigured().text(&once), once);
    }
}
