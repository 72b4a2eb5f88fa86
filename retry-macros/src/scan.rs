//! Questions about tokens. They are asked of tokens, not of a syntax tree, so that they also see
//! inside macro calls and half-typed bodies.
//!
//! Reading a `TokenStream` calls into the compiler and allocates for each word, so a [`Scan`] reads
//! it once.

use proc_macro2::{Delimiter, Ident, Spacing, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::Block;
use syn::parse::Parser;

use crate::tokens::refill;

pub struct Scan(Vec<Token>);

pub struct Token {
    tree: TokenTree,
    kind: Kind,
    /// Whether it belongs to a nested `fn` or `use`, and so cannot mean one of our variables.
    in_item: bool,
}

enum Kind {
    Word(String),
    Punct(char, Spacing),
    Literal(String),
    Group(Delimiter, Scan),
}

impl Token {
    fn new(tree: TokenTree) -> Self {
        let kind = match &tree {
            TokenTree::Ident(word) => Kind::Word(word.to_string()),
            TokenTree::Punct(punct) => Kind::Punct(punct.as_char(), punct.spacing()),
            TokenTree::Literal(literal) => Kind::Literal(literal.to_string()),
            TokenTree::Group(group) => Kind::Group(group.delimiter(), Scan::new(group.stream())),
        };
        Self { tree, kind, in_item: false }
    }

    fn word(&self) -> Option<&str> {
        if let Kind::Word(word) = &self.kind { Some(word) } else { None }
    }

    pub fn is_punct(&self, wanted: char) -> bool {
        matches!(self.kind, Kind::Punct(mark, _) if mark == wanted)
    }

    fn is_block(&self) -> bool {
        matches!(self.kind, Kind::Group(Delimiter::Brace, _))
    }
}

fn is_punct(token: Option<&Token>, wanted: char) -> bool {
    matches!(token, Some(token) if token.is_punct(wanted))
}

fn is_joint(token: Option<&Token>, wanted: char) -> bool {
    matches!(token, Some(Token { kind: Kind::Punct(mark, Spacing::Joint), .. }) if *mark == wanted)
}

fn is_word(token: Option<&Token>, wanted: &str) -> bool {
    matches!(token, Some(Token { kind: Kind::Word(word), .. }) if word == wanted)
}

/// A token that is not a group, with its neighbours.
pub struct Place<'a> {
    siblings: &'a [Token],
    index: usize,
    pub token: &'a Token,
}

impl Place<'_> {
    fn before(&self, distance: usize) -> Option<&Token> {
        self.siblings[..self.index].iter().nth_back(distance)
    }

    fn after(&self, distance: usize) -> Option<&Token> {
        self.siblings.get(self.index + 1 + distance)
    }

    pub fn is(&self, word: &str) -> bool {
        is_word(Some(self.token), word)
    }

    pub fn word(&self) -> Option<&str> {
        self.token.word()
    }

    pub fn span(&self) -> Span {
        self.token.tree.span()
    }

    pub fn follows(&self, mark: char) -> bool {
        is_punct(self.before(0), mark)
    }

    pub fn precedes(&self, mark: char) -> bool {
        is_punct(self.after(0), mark)
    }

    /// The word that follows, with `distance` tokens between.
    pub fn word_after(&self, distance: usize) -> Option<&str> {
        self.after(distance)?.word()
    }

    /// Whether this is the variable `name`, and not a field, a path segment or a lifetime.
    pub fn is_variable(&self, name: &str) -> bool {
        if !self.is(name) {
            return false;
        }
        let (last, second_last) = (self.before(0), self.before(1));
        let member = is_punct(last, '.') && !is_joint(second_last, '.');
        let segment = (is_punct(last, ':') && is_joint(second_last, ':'))
            || (is_joint(self.after(0), ':') && is_punct(self.after(1), ':'));
        !member && !segment && !is_punct(last, '\'')
    }

    /// Whether this is the variable `name` as a whole, which may move it.
    pub fn is_whole(&self, name: &str) -> bool {
        self.is_variable(name) && !self.precedes('.') && !is_punct(self.before(0), '*')
    }

    /// Whether this binds the name `name` anew, in a `let`, a `for` or a closure's parameters.
    pub fn binds(&self, name: &str) -> bool {
        self.is_whole(name) && {
            let last = self.before(0);
            is_word(last, "let")
                || is_word(last, "for")
                || is_punct(last, '|')
                || self.precedes('|')
        }
    }

    /// Whether this is a `move` whose closure or block may capture `name`.
    pub fn captures(&self, name: &str) -> bool {
        self.is("move") && {
            let mut statements = self.siblings[self.index + 1..].split(|token| token.is_punct(';'));
            let statement = statements.next().unwrap_or_default();
            find(statement, &mut |place| place.is_variable(name)).is_some()
        }
    }

    /// Whether this is the variable `name`, awaited.
    pub fn awaits(&self, name: &str) -> bool {
        self.is_variable(name) && self.precedes('.') && self.word_after(1) == Some("await")
    }

    /// Whether this is a string that formats the variable `name`.
    pub fn formats(&self, name: &str) -> bool {
        let Kind::Literal(text) = &self.token.kind else { return false };
        (text.split('{').skip(1))
            .any(|field| field.strip_prefix(name).is_some_and(|rest| rest.starts_with(['}', ':'])))
    }
}

impl Scan {
    pub fn new(stream: TokenStream) -> Self {
        let mut tokens: Vec<_> = stream.into_iter().map(Token::new).collect();
        let mut index = 0;
        while index < tokens.len() {
            let length = nested_item(&tokens[index..]);
            for token in &mut tokens[index..index + length] {
                token.in_item = true;
            }
            index += length.max(1);
        }
        Self(tokens)
    }

    pub fn of(syntax: &impl ToTokens) -> Self {
        Self::new(syntax.to_token_stream())
    }

    /// Where the first token is that passes `test`.
    pub fn find(&self, mut test: impl FnMut(&Place) -> bool) -> Option<Span> {
        find(&self.0, &mut test)
    }

    pub fn any(&self, test: impl FnMut(&Place) -> bool) -> bool {
        self.find(test).is_some()
    }

    pub fn mentions(&self, variable: &Ident) -> bool {
        let name = variable.to_string();
        self.any(|place| place.is_variable(&name) || place.formats(&name))
    }

    pub fn words(&self) -> Vec<String> {
        let mut words = Vec::new();
        self.find(|place| {
            words.extend(place.word().map(str::to_owned));
            false
        });
        words
    }

    /// Whether there is nothing but `word`.
    pub fn is_only(&self, word: &str) -> bool {
        match &self.0[..] {
            [Token { kind: Kind::Group(Delimiter::None, inner), .. }] => inner.is_only(word),
            tokens => tokens.len() == 1 && is_word(tokens.first(), word),
        }
    }

    /// Whether these tokens are at most one statement.
    pub fn is_one_statement(&self) -> bool {
        let Some((_, leading)) = self.0.split_last() else { return true };
        if leading.iter().any(|token| token.is_punct(';')) {
            return false;
        }
        // Only a block or a macro's fragment can end a statement without a `;`.
        let may_end = |token: &Token| {
            matches!(token.kind, Kind::Group(Delimiter::Brace | Delimiter::None, _))
        };
        !leading.iter().any(may_end) || {
            let stream = self.0.iter().map(|token| token.tree.clone()).collect();
            Block::parse_within.parse2(stream).is_ok_and(|statements| statements.len() <= 1)
        }
    }

    /// The tokens, with another name for the variable `from`.
    pub fn rename(&self, from: &str, to: &str) -> TokenStream {
        let renamed = |(index, token): (usize, &Token)| match (&token.tree, &token.kind) {
            (tree, _) if token.in_item => tree.clone(),
            (TokenTree::Group(group), Kind::Group(_, inner)) => {
                refill(group, inner.rename(from, to)).into()
            }
            (tree, _) if (Place { siblings: &self.0, index, token }).is_variable(from) => {
                Ident::new(to, tree.span()).into()
            }
            (tree, _) => tree.clone(),
        };
        self.0.iter().enumerate().map(renamed).collect()
    }

    /// A `return` that is not inside a nested function, `async` block or closure.
    pub fn own_return(&self) -> Option<Span> {
        let mut index = 0;
        while let Some(token) = self.0.get(index) {
            let previous = self.0[..index].last();
            let nested = is_word(previous, "async") || is_word(previous, "move");
            let found = match &token.kind {
                _ if token.in_item => None,
                Kind::Group(_, inner) if !(nested && token.is_block()) => inner.own_return(),
                _ => is_word(Some(token), "return").then(|| token.tree.span()),
            };
            if found.is_some() {
                return found;
            }
            index += closure(previous, &self.0[index..]).max(1);
        }
        None
    }
}

fn find(siblings: &[Token], test: &mut dyn FnMut(&Place) -> bool) -> Option<Span> {
    for (index, token) in siblings.iter().enumerate() {
        let found = match &token.kind {
            _ if token.in_item => None,
            Kind::Group(_, inner) => find(&inner.0, test),
            _ if test(&Place { siblings, index, token }) => Some(token.tree.span()),
            _ => None,
        };
        if found.is_some() {
            return found;
        }
    }
    None
}

/// How many tokens belong to a nested `fn` or `use` that starts here.
fn nested_item(tokens: &[Token]) -> usize {
    let is_function = match tokens[0].word() {
        Some("fn") if tokens.get(1).and_then(Token::word).is_some() => true,
        Some("use") if !is_punct(tokens.get(1), '<') => false,
        _ => return 0,
    };
    let end =
        tokens.iter().position(|token| token.is_punct(';') || (is_function && token.is_block()));
    end.map_or(0, |end| end + 1)
}

/// How many tokens belong to a closure whose first `|` is here.
fn closure(previous: Option<&Token>, tokens: &[Token]) -> usize {
    let is = |index: usize, wanted| is_punct(tokens.get(index), wanted);
    let starts_expression = || {
        previous.is_none()
            || ['=', ',', ':', '&'].iter().any(|&mark| is_punct(previous, mark))
            || ["move", "async"].iter().any(|word| is_word(previous, word))
    };
    if !is(0, '|') || !starts_expression() {
        return 0;
    }
    let find = |from, test: &dyn Fn(usize) -> bool| (from..tokens.len()).find(|&at| test(at));
    let Some(body) = find(1, &|at| is(at, '|')).map(|bar| bar + 1) else { return 0 };
    let end = if is(body, '-') && is(body + 1, '>') {
        find(body, &|at| tokens[at].is_block()).map(|block| block + 1)
    } else {
        find(body, &|at| is(at, ',') || is(at, ';'))
    };
    let end = end.unwrap_or(tokens.len());
    // A match arm can start with `|` too.
    if (0..end).any(|at| is(at, '=') && is(at + 1, '>')) { 0 } else { end }
}
