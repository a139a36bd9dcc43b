use pageglass_model::finding::Via;
use pageglass_page::experiment::{Edit, Suspect};
use pageglass_page::markup::Excerpt;
use pageglass_page::wearers::Generated;

use super::*;
use crate::located::Located;
use crate::patch::{Patch, edited};
use crate::tree::tests::project;

const IMPORTS: &str = "import { Box, Dialog, Stack, styled } from '@mui/material';\n";

/// The last tag of a file, and its rule as it is served.
struct Case {
    path: &'static str,
    text: String,
    suspect: Suspect,
    /// Of the element and of its ancestors.
    classes: Vec<String>,
}

impl Case {
    fn new(text: &str, served: &str) -> Self {
        let (property, value) = served.split_once(": ").unwrap();
        let mut suspect = Suspect::default();
        (suspect.property, suspect.value, suspect.selector) =
            (property.into(), value.into(), ".css-1".into());
        let classes = vec!["MuiBox-root MuiStack-root".into()];
        Self { path: "A.tsx", text: format!("{IMPORTS}{text}"), suspect, classes }
    }

    fn from(mut self, px: u32) -> Self {
        self.suspect.conditions = vec![format!("@media (min-width: {px}px)")];
        self
    }

    fn located(&self) -> Located {
        let (_folder, tree) = project(&[(&format!("app/{}", self.path), &self.text)]);
        let tags = [tree.parsed(self.path).unwrap().tags().last().unwrap()];
        let text = format!("{}: {}", self.suspect.property, self.suspect.value);
        let mut wanted =
            Wanted::new(&self.suspect, &Generated { nesting: "&".into(), text, ..Generated::default() });
        if self.suspect.is_attribute {
            return Site::new(inline_rules(&tree, &tags), None, wanted, true)
                .located(None, None, Via::Search)
                .unwrap();
        }
        let excerpt = |classes: &String| Excerpt {
            attributes: vec![("class".into(), classes.clone())],
            ..Excerpt::default()
        };
        let theme = Arc::new(Theme::of(&tree));
        let (rules, opening, part) =
            rules_of(&tree, &theme, &tags, &Vec::from_iter(self.classes.iter().map(excerpt)));
        wanted.nesting = part.unwrap_or(wanted.nesting);
        Site::new(rules, opening, wanted, false).located(Some(&theme), tags.first(), Via::Search).unwrap()
    }

    fn after(&self, edit: impl Fn(&Suspect) -> Edit) -> Option<String> {
        let (located, mut patch) = (self.located(), Patch::default());
        let is_written = located.write(&located.preferred(&edit(&self.suspect)), &mut patch);
        is_written.then(|| edited(&self.text, &patch.edits).replace(IMPORTS, ""))
    }

    fn setting(&self, declarations: &str) -> String {
        self.after(|suspect| Edit::setting(suspect, declarations)).unwrap()
    }

    fn at(&self, query: &str, declarations: &str) -> String {
        self.after(|suspect| Edit { only_at: Some(query.into()), ..Edit::setting(suspect, declarations) })
            .unwrap()
    }
}

#[test]
fn sx_is_written_in_its_own_keys_and_units() {
    let padded = Case::new("<Box sx={{ px: 12, width: 1 }} />", "padding-left: 96px");
    assert_eq!(
        padded.setting("padding-left: 12px; padding-right: 12px"),
        "<Box sx={{ px: 1.5, width: 1 }} />"
    );
    assert_eq!(
        padded.setting("padding-left: 5px; min-height: 1px; line-height: 1.5"),
        "<Box sx={{ px: 12, width: 1, pl: '5px', minHeight: '1px', lineHeight: 1.5 }} />"
    );
    let spaced = Case::new("const theme = createTheme({ spacing: 4 });<Box sx={{ gap: 10 }} />", "gap: 40px");
    assert!(spaced.setting("gap: 8px").ends_with("<Box sx={{ gap: 2 }} />"));
}

#[test]
fn a_query_at_a_breakpoint_is_a_responsive_value_and_any_other_is_nested() {
    let row = Case::new("<Stack direction=\"row\" />", "flex-direction: row");
    assert_eq!(
        row.at("(max-width: 599px)", "flex-direction: column"),
        "<Stack direction={{ xs: 'column', sm: \"row\" }} />"
    );
    assert_eq!(
        row.at("(max-width: 500px)", "flex-direction: column"),
        "<Stack direction=\"row\" sx={{ '@media (max-width: 500px)': { flexDirection: 'column' } }} />"
    );
    let wide = Case::new("<Box sx={{ width: { xs: 90, sm: 800 } }} />", "width: 800px").from(600);
    assert_eq!(wide.setting("width: 100%"), "<Box sx={{ width: { xs: 90, sm: '100%' } }} />");
    assert_eq!(
        wide.at("(max-width: 899px)", "width: auto"),
        "<Box sx={{ width: { xs: 90, sm: 'auto', md: 800 } }} />"
    );
}

#[test]
fn a_tag_gets_an_sx_for_what_only_the_library_sets_and_loses_an_emptied_one() {
    let bare = Case::new("<Stack\n  id=\"a\"\n  {...rest}\n/>", "display: flex");
    assert_eq!(bare.setting("min-width: 0"), "<Stack\n  id=\"a\"\n  sx={{ minWidth: 0 }}\n  {...rest}\n/>");
    let classes = vec!["MuiDialog-paper".into(), "MuiDialog-root".into()];
    let mut paper = Case { classes, ..Case::new("<Dialog />", "margin: 32px") };
    assert_eq!(paper.setting("margin: 8px"), "<Dialog sx={{ '& .MuiDialog-paper': { m: 1 } }} />");
    paper.classes.pop();
    assert_eq!(paper.after(|suspect| Edit::setting(suspect, "margin: 8px")), None);
    let only = Case::new("<Box sx={{ minWidth: 600 }} />", "min-width: 600px");
    assert_eq!(only.after(|suspect| Edit::setting(suspect, "").removing("0")).unwrap(), "<Box />");
}

#[test]
fn the_last_layer_that_has_the_value_is_the_cause() {
    let text = "const A = styled('p')({ top: 1 });\nconst B = styled(A)`\n  top: 2px;\n`;\n<B sx={{ top: on ? 3 : 4 }} />";
    let line = |served| Case::new(text, served).located().cause.line.unwrap();
    assert_eq!(["top: 1px", "top: 2px", "top: 4px"].map(line), [2, 4, 6]);
}

#[test]
fn a_template_gets_a_nested_query_before_its_own_later_ones() {
    let plain = Case::new("const A = styled.p`\n  top: 9px\n`;<A />", "top: 9px");
    let query = "@media (max-width: 500px) {\n    top: 0;\n  }";
    assert_eq!(
        plain.at("(max-width: 500px)", "top: 0"),
        format!("const A = styled.p`\n  top: 9px;\n\n  {query}\n`;<A />")
    );
    let later =
        Case::new("const A = styled.p`\n  top: 9px;\n\n  @media print { top: 1px }\n`;<A />", "top: 9px");
    assert!(later.at("(max-width: 500px)", "top: 0").contains(&format!("{query}\n\n  @media print")));
}

#[test]
fn a_value_that_a_prop_decides_is_kept() {
    for text in ["const A = styled.p`width: ${(p) => p.w}px;`;<A />", "<Box sx={{ width: props.w }} />"] {
        let case = Case::new(text, "width: 600px");
        assert_eq!(case.after(|suspect| Edit::setting(suspect, "width: 100%")), None);
        let renamed = case.after(|suspect| Edit::setting(suspect, "max-width: 600px").removing("auto"));
        assert_eq!(renamed.unwrap(), text.replace("{ width", "{ maxWidth").replace("`width", "`max-width"));
    }
}

#[test]
fn a_themes_colour_is_changed_in_the_theme_and_a_faint_token_is_swapped() {
    let theme = "const theme = createTheme({ palette: { text: { secondary: '#aaa' } } });\n";
    let pale = Case::new(
        &format!("{theme}<Box sx={{{{ color: 'text.secondary' }}}} />"),
        "color: rgb(170, 170, 170)",
    );
    assert_eq!(pale.located().cause.declaration().unwrap(), "palette.text.secondary: #aaa");
    assert!(pale.setting("color: #767676").contains("secondary: '#767676'"));
    let literal =
        Case::new(&format!("{theme}<Box sx={{{{ color: '#aaa' }}}} />"), "color: rgb(170, 170, 170)");
    assert_eq!(literal.located().cause.line, Some(3));
    let faint = Case::new("<Box color=\"text.disabled\" />", "color: rgba(0, 0, 0, 0.38)");
    assert_eq!(faint.setting("color: rgba(0, 0, 0, 0.55)"), "<Box color=\"text.secondary\" />");
    assert!(faint.setting("color: rgba(0, 0, 0, 0.7)").contains("rgba(0, 0, 0, 0.7)"));
}

#[test]
fn a_style_attribute_is_edited_as_its_stack_writes_it() {
    for (path, before, after) in [
        ("A.tsx", "<p style={{ width: 600 }} />", "<p style={{ width: 600, maxWidth: 90 }} />"),
        (
            "A.vue",
            "<p :style=\"{ width: '600px' }\" />",
            "<p :style=\"{ width: '600px', maxWidth: '90px' }\" />",
        ),
        ("A.svelte", "<p style:width=\"{w}px\" />", "<p style:width=\"{w}px\" style:max-width=\"90px\" />"),
        ("a.twig", "<p style=\"width: {{ w }}px\">", "<p style=\"width: {{ w }}px; max-width: 90px\">"),
    ] {
        let mut case = Case { path, text: before.into(), ..Case::new("", "width: 600px") };
        case.suspect.is_attribute = true;
        assert_eq!(case.setting("max-width: 90px"), after);
    }
}
