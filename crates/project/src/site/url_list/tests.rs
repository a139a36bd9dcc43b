use super::*;

const PAGES: [&str; 2] = ["http://a.test/x", "http://a.test/y"];

fn list(name: &str, bytes: impl AsRef<[u8]>) -> Result<UrlList, Failure> {
    let is_on_disk = |path: &str| ["dist", "a, b.html"].contains(&path);
    parse(bytes.as_ref(), &Setting { is_export: name == "csv", is_on_disk: &is_on_disk })
}

/// `X` and `Y` stand for the two pages.
fn spelled(text: &str) -> String {
    text.replace('X', PAGES[0]).replace('Y', PAGES[1])
}

#[test]
fn comments_and_blank_lines_are_no_targets_and_a_fragment_is_no_comment() {
    let text = "# Shop\n\n  http://a/#/cart  # the cart, /b\n// old\n\"http://a/b\",\t\n\tdist\t# built; /c";
    assert_eq!(list("txt", text).unwrap().targets, ["http://a/#/cart", "http://a/b", "dist"]);
}

#[test]
fn an_export_gives_its_column_of_addresses() {
    for text in [
        "url,title\nX,Home\nY,Cart",
        "Title;URL;Visits\r\nHome, sweet;X;1,5\r\n;;\r\n\r\nItem #3;Y;2\r\n",
        "Pages of the shop;;\n;;\nName;Page URL;Owner\nHome;X;a@b.test\nCart;Y;\nTotal;;2",
        "sep=;\nADDRESS;Status\nX;200\nADDRESS;Status\nY;200",
        "Page\tLink\nHome\tX\nCart\t Y \rCheckout\t\n",
        "\"note\",\"url\"\n\"two\nlines, \"\"quoted\"\"\",\"X\"\n\"\",\"Y\"",
        "URL,Canonical URL,Image\nX,http://b.test,/a.png\nY,http://b.test,/b.png",
        "Name,URL\n#1 best seller,X\n#http://b.test,http://b.test\n#N/A,Y",
        "#,url\n#1,X\n# gone,http://b.test\n#2,Y",
        "Site,http://a.test\nurl,title\nX,Home\nY,Node.js",
        "URL list\nurl|title\nX|Home\nY|Cart",
        "Seite;Ziel\nStart;X\nKorb;Y",
        "Our pages\n\nURL\nX\n\"Y\"",
        "Shop\nurl;;\nX;;\n;;\nY;;",
        "X\tHome\nY\tCart",
        "1,X\n2,Y",
        "X,The home page\nY,Cart",
        "\"X\";Home\n\"Y\";Cart",
    ] {
        for name in ["txt", "csv"] {
            assert_eq!(
                list(name, spelled(text)).map(|list| list.targets),
                Ok(PAGES.map(Into::into).into()),
                "{text}"
            );
        }
    }
    assert_eq!(list("csv", spelled("X,Home\nY,Cart")).unwrap().targets, PAGES);
    assert_eq!(list("csv", "route,n\n/,1\n\"/a,b\",2\ndist,3").unwrap().targets, ["/", "/a,b", "dist"]);
}

#[test]
fn only_the_addresses_need_a_known_encoding() {
    let text = spelled("\u{feff}Titre\tURL\r\nCafé\tX\r\nThé\tY\r\n");
    let wide = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin = text.chars().skip(1).map(|letter| letter as u8).collect();
    for bytes in [text.into_bytes(), wide, latin] {
        assert_eq!(list("txt", bytes).unwrap().targets, PAGES);
    }
    assert!(list("txt", b"http://a.test/caf\xe9").unwrap_err().error.contains("is not UTF-8"));
    assert!(list("csv", b"PK\x03\x04\0").unwrap_err().hint.contains("as CSV"));
}

#[test]
fn an_address_with_a_separator_stays_whole() {
    for text in [
        "X,1",
        "X/@52.5,13.4,9z\nY",
        "X?ids=1,2\nY?ids=3,4",
        "X.jsp;jsessionid=A1\nY.jsp;jsessionid=B2",
        "X/Paris,Texas\nY;v2\n/cart\nlocalhost:3000",
        "X?next=a,http://b.test\nY?f=a|b",
        "a, b.html\ndist\nmissing",
        "missing\nX",
        "site\nX",
    ] {
        let text = spelled(text);
        assert_eq!(list("txt", &text).unwrap().targets, Vec::from_iter(text.lines()));
    }
    assert_eq!(list("csv", "URL\n/a,b\n/c,d").unwrap().targets, ["/a,b", "/c,d"]);
    assert_eq!(list("txt", "\"/a,B\"\n\"http://a/c, D\"").unwrap().targets, ["/a,B", "http://a/c, D"]);
}

#[test]
fn a_title_without_a_header_is_told() {
    let list = list("txt", spelled("Pages to check\nX\nY")).unwrap();
    assert!(list.title == ["Pages to check"] && list.targets == PAGES, "{list:?}");
}

#[test]
fn what_reads_two_ways_is_refused_with_its_cause() {
    for (text, cause) in [
        ("\nX,Home\nY,Cart", "line 2, \"X,Home\", is an address with ',' in it, or several columns"),
        ("X\nY.html;Cart", "line 2, \"Y.html;Cart\", is an address with ';'"),
        ("X Home", "line 1, \"X Home\", is an address with a space"),
        ("Old URL,New URL\nX,Y", "columns \"Old URL\" and \"New URL\" both hold addresses"),
        ("X,Y", "columns 1 and 2 both"),
        ("url,title\n\nX,Home\n\nY,1,Cart", "line 5 has 3 columns, and the table has 2"),
        ("url,title\nX,Home\ncart,Cart", "line 3 has \"cart\" in column 1"),
        ("url,title\nX,Home\n,Y", "line 3 has \"\" in column 1"),
        ("url,title\nX Y,Both", "where one address belongs"),
        ("url,title\nX,\"Home\nY,Cart", "line 2 opens a quote"),
        ("X,Home\nurl,title\nY,Cart", "line 1 has an address"),
    ] {
        let error = list("txt", spelled(text)).unwrap_err().error;
        assert!(error.contains(&spelled(cause)), "{text}: {error}");
    }
}
