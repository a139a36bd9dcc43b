//! The roles that a target can have. A misspelt one matches nothing, which would pass for "it is gone".

use pageglass_model::Failure;
use pageglass_page::drive::Query;

/// WAI-ARIA 1.3's, then those that the tree adds.
const ROLES: &str = "alert alertdialog application article banner blockquote button caption cell checkbox code \
    columnheader combobox comment complementary contentinfo definition deletion dialog directory document emphasis \
    feed figure form generic grid gridcell group heading img insertion link list listbox listitem log main mark \
    marquee math menu menubar menuitem menuitemcheckbox menuitemradio meter navigation none note option paragraph \
    presentation progressbar radio radiogroup region row rowgroup rowheader scrollbar search searchbox separator \
    slider spinbutton status strong subscript suggestion superscript switch tab table tablist tabpanel term textbox \
    time timer toolbar tooltip tree treegrid treeitem audio canvas clickable iframe label text video";

pub fn check(query: &Query) -> Result<(), Failure> {
    let Query::Role { role: Some(role), .. } = query else { return Ok(()) };
    if ROLES.split(' ').any(|known| known == role)
        || role.starts_with("doc-")
        || role.starts_with("graphics-")
    {
        return Ok(());
    }
    Err(Failure::new(format!("{role:?} is not a role"), "`inspect` shows each element's role.").blocking())
}
