//! Finds the JSX, the markup in strings, the bindings and the imports of a script.

use std::ops::Range;

use oxc_allocator::Allocator;
use oxc_ast::ast;
use oxc_ast_visit::{Visit, walk};
use oxc_parser::Parser;
use oxc_span::{GetSpan, SourceType};

use crate::dialect::Dialect;
use crate::expr::{Expr, Kind, Lowering};
use crate::markup::{Scanner, has_tag};
use crate::outline::{Attribute, Binding, Import, Outline, SPREAD, Tag, plain_name, shown_text};

pub(crate) fn read_expr(text: &str, span: Range<usize>) -> Expr {
    let allocator = Allocator::default();
    let parsed = Parser::new(&allocator, &text[span.clone()], SourceType::ts()).parse_expression();
    parsed.map_or(Expr::other(span.clone()), |expression| Lowering(span.start).expr(&expression))
}

pub(crate) fn read(text: &str, span: Range<usize>, dialect: Dialect, outline: &mut Outline) {
    let kind = match dialect {
        Dialect::Script => SourceType::jsx(),
        Dialect::Tsx => SourceType::tsx(),
        _ => SourceType::ts(),
    };
    let allocator = Allocator::default();
    let program = Parser::new(&allocator, &text[span.clone()], kind).parse().program;
    let lowering = Lowering(span.start);
    let mut reader =
        Reader { text, lowering, outline, parent: None, component: None, scope: 0..text.len() + 1 };
    for statement in &program.body {
        reader.component = None;
        reader.visit_statement(statement);
    }
    adopt_variables(outline);
}

/// JSX that is kept in a variable is in the tag that later shows that variable, though not among its children.
fn adopt_variables(outline: &mut Outline) {
    fn names(part: &Expr, name: &str) -> bool {
        match &part.kind {
            Kind::Name(own) => own == name,
            Kind::Call(callee, _) => names(callee, name),
            Kind::Choice(all) => all.iter().any(|one| names(one, name)),
            _ => false,
        }
    }
    for index in 0..outline.tags.len() {
        let Tag { parent: None, span, .. } = &outline.tags[index] else { continue };
        let around =
            outline.bindings.iter().filter(|one| one.value.span.contains(&span.start) && one.scope.start > 0);
        let shows = |variable: &Binding| {
            let is_later =
                |tag: &Tag| (variable.value.span.end..variable.scope.end).contains(&tag.span.start);
            outline
                .tags
                .iter()
                .position(|tag| is_later(tag) && tag.content.iter().any(|part| names(part, &variable.name)))
        };
        outline.tags[index].parent = around.rev().find_map(shows);
    }
}

struct Reader<'a> {
    text: &'a str,
    lowering: Lowering,
    outline: &'a mut Outline,
    parent: Option<usize>,
    component: Option<String>,
    scope: Range<usize>,
}

impl Reader<'_> {
    fn bind(&mut self, name: &str, value: Expr) {
        self.outline.bindings.push(Binding { name: name.into(), value, scope: self.scope.clone() });
    }

    /// The first name that a top-level statement declares is its component's.
    fn declare(&mut self, name: &str) {
        self.component.get_or_insert_with(|| name.into());
    }

    fn add_literal(&mut self, value: Expr) {
        let name = self.component.clone().unwrap_or_default();
        self.outline.literals.push(Binding { name, value, scope: self.scope.clone() });
    }

    fn add_import(&mut self, from: &ast::StringLiteral, names: Vec<(String, String)>) -> &mut Import {
        self.outline.imports.push_mut(Import { from: from.value.to_string(), names, ..Import::default() })
    }

    fn attribute(&self, item: &ast::JSXAttributeItem) -> Attribute {
        let (lowering, span) = (self.lowering, self.lowering.range(item.span()));
        let it = match item {
            ast::JSXAttributeItem::Attribute(it) => it,
            ast::JSXAttributeItem::SpreadAttribute(it) => {
                return Attribute { name: SPREAD.into(), span, value: Some(lowering.expr(&it.argument)) };
            }
        };
        let value = it.value.as_ref().map(|value| match value {
            ast::JSXAttributeValue::StringLiteral(literal) => {
                let mut string = lowering.string(literal);
                if let Kind::Text { value, .. } = &mut string.kind {
                    *value = htmlize::unescape_attribute(value.as_str()).into();
                }
                string
            }
            ast::JSXAttributeValue::ExpressionContainer(hole) => {
                lowering.if_any(hole.expression.as_expression(), hole.span)
            }
            other => Expr::other(lowering.range(other.span())),
        });
        Attribute { name: plain_name(&self.text[lowering.range(it.name.span())]), span, value }
    }

    fn content(&self, child: &ast::JSXChild) -> Option<Expr> {
        match child {
            ast::JSXChild::Text(text) => shown_text(self.text, self.lowering.range(text.span)),
            ast::JSXChild::ExpressionContainer(hole) => {
                Some(self.lowering.expr(hole.expression.as_expression()?))
            }
            ast::JSXChild::Element(_) => None,
            other => Some(Expr::other(self.lowering.range(other.span()))),
        }
    }

    /// Lit's and Angular's templates, and HTML that is sent or assigned. Returns the first tag's index.
    fn scan_markup(&mut self, parts: &[Expr]) -> Option<usize> {
        let fixed = |part: &Expr| match &part.kind {
            Kind::Text { inner, .. } => inner.clone(),
            _ => part.span.clone(),
        };
        let span = fixed(parts.first()?).start..fixed(parts.last()?).end;
        let written = self.text.get(span.clone())?;
        if !written.trim_start().starts_with(['<', '$', '@']) || !has_tag(written) {
            return None;
        }
        let holes = parts
            .windows(3)
            .step_by(2)
            .map(|three| (three[0].span.end..three[2].span.start, three[1].clone()));
        let (text, first) = (self.text, self.outline.tags.len());
        let around = Tag { parent: self.parent, component: self.component.clone(), ..Tag::default() };
        let (holes, read_expr) = (&Vec::from_iter(holes), &|span| read_expr(text, span));
        Scanner {
            text: &text[..span.end],
            dialect: Dialect::Template,
            outline: self.outline,
            holes,
            read_expr,
            around,
        }
        .scan(span.start);
        Some(first)
    }
}

impl<'a> Visit<'a> for Reader<'_> {
    fn visit_jsx_element(&mut self, it: &ast::JSXElement<'a>) {
        let opening = &it.opening_element;
        let index = self.outline.add_tag(Tag {
            name: self.text[self.lowering.range(opening.name.span())].into(),
            span: self.lowering.range(opening.span),
            attributes: opening.attributes.iter().map(|item| self.attribute(item)).collect(),
            content: it.children.iter().filter_map(|child| self.content(child)).collect(),
            parent: self.parent,
            component: self.component.clone(),
            children: Vec::new(),
        });
        let outer = self.parent.replace(index);
        walk::walk_jsx_element(self, it);
        self.parent = outer;
    }

    fn visit_template_literal(&mut self, it: &ast::TemplateLiteral<'a>) {
        let (outer, first) = (self.parent, self.scan_markup(&self.lowering.parts(it)));
        let own = first.unwrap_or(self.outline.tags.len())..self.outline.tags.len();
        for hole in &it.expressions {
            let start = self.lowering.range(hole.span()).start;
            let holds =
                |&index: &usize| self.outline.tags[index].content.iter().any(|one| one.span.contains(&start));
            self.parent = own.clone().find(holds).or(outer);
            self.visit_expression(hole);
        }
        self.parent = outer;
    }

    fn visit_expression(&mut self, it: &ast::Expression<'a>) {
        if let ast::Expression::StringLiteral(literal) = it
            && !self.text[self.lowering.range(literal.span)].contains('\\')
        {
            self.scan_markup(&[self.lowering.string(literal)]);
        }
        walk::walk_expression(self, it);
    }

    fn visit_tagged_template_expression(&mut self, it: &ast::TaggedTemplateExpression<'a>) {
        self.add_literal(self.lowering.tagged(it));
        walk::walk_tagged_template_expression(self, it);
    }

    fn visit_decorator(&mut self, it: &ast::Decorator<'a>) {
        self.add_literal(self.lowering.expr(&it.expression));
        walk::walk_decorator(self, it);
    }

    fn visit_variable_declarator(&mut self, it: &ast::VariableDeclarator<'a>) {
        if let (ast::BindingPattern::BindingIdentifier(name), Some(value)) = (&it.id, &it.init) {
            self.declare(&name.name);
            self.bind(&name.name, self.lowering.expr(value));
        }
        walk::walk_variable_declarator(self, it);
    }

    fn visit_statement(&mut self, it: &ast::Statement<'a>) {
        let declared = match it {
            ast::Statement::ExportDeclaration(export) => Some(&export.declaration),
            other => other.as_declaration(),
        };
        if let Some(ast::Declaration::FunctionDeclaration(function)) = declared
            && let Some(name) = &function.id
        {
            self.declare(&name.name);
            self.bind(&name.name, self.lowering.function(function));
        }
        walk::walk_statement(self, it);
    }

    fn visit_function_body(&mut self, it: &ast::FunctionBody<'a>) {
        let outer = std::mem::replace(&mut self.scope, self.lowering.range(it.span));
        walk::walk_function_body(self, it);
        self.scope = outer;
    }

    fn visit_class(&mut self, it: &ast::Class<'a>) {
        it.id.iter().for_each(|name| self.declare(&name.name));
        walk::walk_class(self, it);
    }

    fn visit_export_default_declaration(&mut self, it: &ast::ExportDefaultDeclaration<'a>) {
        let value = self.lowering.if_any(it.declaration.as_expression(), it.span);
        let name = match (&it.declaration, &value.kind) {
            (ast::ExportDefaultDeclarationKind::FunctionDeclaration(it), _) => {
                it.id.as_ref().map(|id| id.name.to_string())
            }
            (ast::ExportDefaultDeclarationKind::ClassDeclaration(it), _) => {
                it.id.as_ref().map(|id| id.name.to_string())
            }
            // Such as `memo(Card)`.
            (_, Kind::Call(_, arguments)) => arguments.first().and_then(Expr::path),
            _ => value.path(),
        };
        self.declare(name.as_deref().unwrap_or("default"));
        self.bind("default", value);
        self.outline.aliases.extend(name.map(|name| ("default".into(), name)));
        walk::walk_export_default_declaration(self, it);
    }

    fn visit_export_named_declaration(&mut self, it: &ast::ExportNamedDeclaration<'a>) {
        self.outline
            .aliases
            .extend(it.specifiers.iter().map(exported).filter(|(outer, inner)| outer != inner));
    }

    fn visit_export_from_declaration(&mut self, it: &ast::ExportFromDeclaration<'a>) {
        let import = self.add_import(&it.source, it.specifiers.iter().map(exported).collect());
        (import.is_passed_on, import.is_type) = (true, it.export_kind.is_type());
    }

    fn visit_export_all_declaration(&mut self, it: &ast::ExportAllDeclaration<'a>) {
        let name = it.exported.as_ref().map_or("*".into(), |name| name.name().to_string());
        let import = self.add_import(&it.source, vec![(name, "*".into())]);
        (import.is_passed_on, import.is_type) = (true, it.export_kind.is_type());
    }

    fn visit_import_declaration(&mut self, it: &ast::ImportDeclaration<'a>) {
        let named = |specifier: &ast::ImportDeclarationSpecifier| {
            let there = match specifier {
                ast::ImportDeclarationSpecifier::ImportSpecifier(it) => it.imported.name().to_string(),
                ast::ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => "default".into(),
                ast::ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => "*".into(),
            };
            (specifier.local().name.to_string(), there)
        };
        self.add_import(&it.source, it.specifiers.iter().flatten().map(named).collect()).is_type =
            it.import_kind.is_type();
    }

    fn visit_import_expression(&mut self, it: &ast::ImportExpression<'a>) {
        if let ast::Expression::StringLiteral(from) = &it.source {
            // As in `const Chart = lazy(() => import("./Chart"))`.
            let names = self
                .component
                .iter()
                .filter(|_| self.scope.start == 0)
                .map(|name| (name.clone(), "default".into()));
            self.add_import(from, names.collect());
        }
    }

    fn visit_call_expression(&mut self, it: &ast::CallExpression<'a>) {
        if let Some(from) = it.common_js_require() {
            self.add_import(from, Vec::new());
        }
        walk::walk_call_expression(self, it);
    }
}

fn exported(specifier: &ast::ExportSpecifier) -> (String, String) {
    (specifier.exported.name().to_string(), specifier.local.name().to_string())
}
