//! The table of rules, and the choice among them.

use pageglass_model::run::{GapKind, NotChecked};
use pageglass_model::{Category, Failure, Finding, Need, Scope};

use crate::{
    Rule, Tier, accessibility, content, design, flow, layout, network, performance, regression, runtime,
    security, seo, style,
};

/// Where two rules see one defect, the earlier reports it.
pub static RULES: &[&Rule] = &[
    &runtime::blank_page::RULE,
    &runtime::load_failure::RULE,
    &runtime::habits::SERVICE_WORKER,
    &runtime::habits::SYNC_XHR,
    &runtime::habits::DOCUMENT_WRITE,
    &runtime::habits::DEBUGGER,
    &runtime::uncaught::EXCEPTION,
    &runtime::uncaught::REJECTION,
    &runtime::issues::CSP,
    &runtime::issues::CORS,
    &runtime::issues::MIXED_CONTENT,
    &runtime::issues::COOKIE,
    &runtime::issues::DEPRECATED,
    &runtime::issues::PERMISSION_POLICY,
    &runtime::issues::UNCLASSIFIED,
    &layout::overflow::RULE,
    &layout::obscured::RULE,
    &layout::clipped::RULE,
    &layout::overlap::RULE,
    &layout::protrusion::RULE,
    &layout::squashed::RULE,
    &layout::word_broken::RULE,
    &layout::sticky_broken::RULE,
    &layout::anchor_hidden::RULE,
    &layout::double_scroll::RULE,
    &layout::small_range::RULE,
    &layout::engine_difference::RULE,
    &layout::wrapped::RULE,
    &layout::text_tiny::RULE,
    &layout::images::DISTORTED,
    &layout::images::OVERSIZED,
    &content::broken_image::RULE,
    &content::null_rendered::RULE,
    &content::unfinished::PLACEHOLDER_TEXT,
    &content::unfinished::EMPTY_LIST,
    &network::failed::RULE,
    &network::blocked::RULE,
    &network::broken_link::RULE,
    &network::api::DUPLICATE_CALL,
    &network::api::SLOW,
    &network::api::LARGE_PAYLOAD,
    &network::api::CONTRACT_VIOLATION,
    &network::delivery::REDIRECT_CHAIN,
    &network::delivery::SLOW_THIRD_PARTY,
    &network::delivery::CACHE_HEADERS_MISSING,
    &security::secrets::TOKEN_IN_URL,
    &security::secrets::TOKEN_IN_STORAGE,
    &security::secrets::SENSITIVE_CONSOLE,
    &security::secrets::COOKIE_NO_HTTPONLY,
    &runtime::habits::EVAL,
    &security::foreign::IFRAME_NO_SANDBOX,
    &security::foreign::MISSING_SRI,
    &security::foreign::OPEN_REDIRECT,
    &security::foreign::UNSAFE_BLANK_LINK,
    &security::deployment::NO_HTTPS,
    &security::deployment::MISSING_CSP,
    &security::deployment::MISSING_XFRAME,
    &security::deployment::SOURCEMAP_EXPOSED,
    &runtime::console::RULE,
    &seo::MISSING_VIEWPORT,
    &seo::GENERIC_TITLE,
    &seo::MISSING_H1,
    &seo::OG_IMAGE_RELATIVE,
    &seo::MISSING_DESCRIPTION,
    &seo::MISSING_OG,
    &seo::MISSING_CANONICAL,
    &seo::MULTIPLE_H1,
    &accessibility::contrast_low::RULE,
    &accessibility::contrast_icon_low::RULE,
    &accessibility::tap_target_small::RULE,
    &accessibility::img_missing_alt::RULE,
    &accessibility::colorblind_risk::RULE,
    &accessibility::focus::TRAP,
    &accessibility::focus::LOST,
    &accessibility::focus::VISIBLE_MISSING,
    &accessibility::focus::OBSCURED,
    &accessibility::text_zoom_clipped::RULE,
    &accessibility::hover::DROPDOWN_BROKEN,
    &accessibility::hover_only_menu::RULE,
    &accessibility::hover::TOOLTIP_MISSING,
    &accessibility::motion::NOT_HONOURED,
    &accessibility::motion::AUTOPLAY,
    &accessibility::motion::NO_QUERY,
    &accessibility::motion::INTERACTIVE,
    &accessibility::forms::UNMASKED_PASSWORD,
    &accessibility::forms::NO_AUTOCOMPLETE,
    &accessibility::forms::INACCESSIBLE_ERROR,
    &accessibility::forms::MISSING_REQUIRED,
    &accessibility::forms::NO_VALIDATION,
    &accessibility::lang_mismatch::RULE,
    &accessibility::link_text_generic::RULE,
    &accessibility::markup::DUPLICATE_ID,
    &accessibility::markup::EXPANDED_NO_CONTROLS,
    &accessibility::axe::MISSING_NAME,
    &accessibility::axe::MISSING_FORM_LABEL,
    &accessibility::axe::DUPLICATE_LANDMARK,
    &accessibility::axe::HEADING_LEVEL_SKIP,
    &accessibility::axe::VIOLATION,
    &performance::lcp::RULE,
    &performance::cls::RULE,
    &performance::timings::TTFB,
    &performance::timings::FCP,
    &performance::timings::TTI,
    &performance::timings::INP,
    &performance::timings::LONG_TASK,
    &performance::weight::BUNDLE_LARGE,
    &performance::weight::DETACHED_NODES,
    &performance::weight::HEAP_GROWTH,
    &performance::fonts::FOIT,
    &performance::fonts::FOUT,
    &performance::fonts::NO_FALLBACK,
    &performance::fonts::SLOW_LOAD,
    &performance::fonts::SUBOPTIMAL_FORMAT,
    &performance::lighthouse::SCORE,
    &performance::lighthouse::AUDIT,
    &style::theme::DARK_MODE_BROKEN,
    &style::theme::NO_DARK_MODE,
    &style::theme::STATIC_VAR,
    &style::cascade::OVERRIDE,
    &style::cascade::UNUSED_RULES,
    &style::cascade::COMPONENT_LEAK,
    &style::cascade::INLINE_CONFLICT,
    &regression::visual::RULE,
    &regression::har::NEW_REQUEST,
    &regression::har::MISSING_REQUEST,
    &regression::har::STATUS_CHANGED,
    &regression::environment::RULE,
    &design::paint::TOKEN,
    &design::content::COMPONENT,
    &design::content::TEXT,
    &design::content::TYPOGRAPHY,
    &design::paint::COLOR,
    &design::paint::OPACITY,
    &design::paint::RADIUS,
    &design::paint::STROKE,
    &design::paint::SHADOW,
    &design::spacing::PADDING,
    &design::spacing::GAP,
    &design::geometry::BOUNDS,
    &design::geometry::DRIFT,
    &design::vision::RULE,
    &flow::STEP_FAILED,
    &flow::ASSERT_FAILED,
];

const QUICK: [Category; 5] =
    [Category::Runtime, Category::Network, Category::Content, Category::Seo, Category::Security];

pub fn find(name: &str) -> Result<&'static Rule, Failure> {
    RULES.iter().copied().find(|rule| rule.name == name).ok_or_else(|| unknown(name))
}

/// None for a stored finding of a rule that this release lacks.
pub fn rule_of(finding: &Finding) -> Option<&'static Rule> {
    RULES.iter().copied().find(|rule| rule.name == finding.rule)
}

/// Whether an experiment can say more about it.
pub fn has_css_cause(finding: &Finding) -> bool {
    rule_of(finding).is_some_and(|rule| rule.diagnosis_of(finding).is_some())
}

/// Of a rule or a category.
pub fn check_name(name: &str) -> Result<(), Failure> {
    if Category::ALL.iter().any(|category| category.name() == name) { Ok(()) } else { find(name).map(drop) }
}

fn unknown(name: &str) -> Failure {
    let names = RULES.iter().flat_map(|rule| [rule.name, rule.category.name()]);
    let likeness =
        |known: &str| strsim::jaro_winkler(known, name) + if known.contains(name) { 1.0 } else { 0.0 };
    let nearest = names
        .max_by(|one, two| likeness(one).total_cmp(&likeness(two)))
        .filter(|known| likeness(known) > 0.75);
    let suggestion = nearest.map(|known| format!("Did you mean {known}? ")).unwrap_or_default();
    Failure::new(
        format!("there is no rule or category named {name:?}"),
        format!("{suggestion}`pageglass rules` lists them."),
    )
}

/// The rules of one audit, in the registry's order.
#[derive(Clone)]
pub struct Selection(Vec<&'static Rule>);

impl Selection {
    /// `only` and `skip` hold names of rules and categories.
    pub fn choose(only: &[String], skip: &[String], tier: Tier, quick: bool) -> Result<Self, Failure> {
        only.iter().chain(skip).try_for_each(|name| check_name(name))?;
        let lists = |names: &[String], name: &str| names.iter().any(|listed| listed == name);
        let is_wanted = |rule: &Rule| match only {
            [] => rule.tier <= tier && (!quick || QUICK.contains(&rule.category)),
            _ if rule.tier > tier.max(Tier::Full) => false,
            _ => lists(only, rule.name) || (rule.tier <= tier && lists(only, rule.category.name())),
        };
        let is_skipped = |rule: &Rule| lists(skip, rule.name) || lists(skip, rule.category.name());
        let chosen = Self::of(|rule| is_wanted(rule) && !is_skipped(rule));
        if chosen.0.is_empty() {
            return Err(Failure::new(
                "these options leave no rule to run",
                "`pageglass rules` lists the rules.",
            ));
        }
        Ok(chosen)
    }

    pub fn of(is_chosen: impl Fn(&Rule) -> bool) -> Self {
        Self(RULES.iter().copied().filter(|rule| is_chosen(rule)).collect())
    }

    pub fn rules(&self) -> &[&'static Rule] {
        &self.0
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|rule| rule.name == name)
    }

    /// Whether one of them judges this artifact.
    pub fn reads(&self, need: Need) -> bool {
        self.0.iter().any(|rule| rule.reads(need))
    }

    pub fn those(&self, is_kept: impl Fn(&Rule) -> bool) -> Self {
        Self(self.0.iter().copied().filter(|rule| is_kept(rule)).collect())
    }

    pub fn names(&self) -> Vec<String> {
        self.0.iter().map(|rule| rule.name.to_owned()).collect()
    }

    /// Says of each that it was not checked.
    pub fn gaps(&self, reason: &str, kind: GapKind) -> Vec<NotChecked> {
        self.0.iter().map(|rule| NotChecked { rule: rule.name.into(), reason: reason.into(), kind }).collect()
    }

    /// What must be gathered at these scopes, in the order of gathering.
    pub fn needs(&self, scopes: &[Scope]) -> Vec<Need> {
        let all = self.0.iter().flat_map(|rule| rule.needs.iter().copied());
        let mut needs: Vec<_> = all.filter(|need| scopes.contains(&need.scope())).collect();
        needs.sort();
        needs.dedup();
        needs
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn choose(only: &[&str], skip: &[&str], tier: Tier) -> Result<Selection, Failure> {
        let owned = |names: &[&str]| names.iter().map(ToString::to_string).collect::<Vec<_>>();
        Selection::choose(&owned(only), &owned(skip), tier, false)
    }

    #[test]
    fn a_full_rule_runs_when_named_but_not_with_its_category() {
        assert!(choose(&["focus_visible_missing"], &[], Tier::Default).unwrap().has("focus_visible_missing"));
        assert!(!choose(&["accessibility"], &[], Tier::Default).unwrap().has("focus_visible_missing"));
        assert!(choose(&["accessibility"], &[], Tier::Full).unwrap().has("focus_visible_missing"));
    }

    #[test]
    fn no_audit_runs_a_rule_of_flows() {
        assert!(!choose(&[], &[], Tier::Full).unwrap().has("flow_step_failed"));
        assert!(choose(&["flow", "flow_step_failed"], &[], Tier::Full).is_err());
    }

    #[test]
    fn skip_wins_and_may_not_leave_nothing() {
        let chosen = choose(&["layout"], &["text_tiny"], Tier::Default).unwrap();
        assert!(chosen.has("layout_overflow") && !chosen.has("text_tiny") && !chosen.has("console"));
        assert!(choose(&["text_tiny"], &["layout"], Tier::Default).is_err());
    }

    #[test]
    fn a_misspelt_name_gets_the_nearest() {
        let failure = choose(&[], &["layout_overflw"], Tier::Default).err().unwrap();
        assert!(failure.hint.starts_with("Did you mean layout_overflow?"), "{}", failure.hint);
    }

    #[test]
    fn rules_have_distinct_names_and_needs_of_one_scope() {
        for rule in RULES {
            assert_eq!(RULES.iter().filter(|other| other.name == rule.name).count(), 1);
            let crate::Docs { summary, why, silent, bad, good } = rule.docs;
            assert!(![summary, why, silent, bad, good].contains(&""), "{} lacks docs", rule.name);
            assert!(rule.needs.iter().all(|need| need.scope() == rule.scope()), "{}", rule.name);
        }
    }
}
