//! Classes each piece of source for an editor to colour.

use crate::checker::is_built_in;
use crate::field::Field;
use crate::token::{Token, TokenKind, lex};

/// Covers every byte of any text, in order.
pub fn tokens(source: &str) -> impl Iterator<Item = Token<'_>> {
    let mut follows_arrow = false;
    lex(source).map(move |token| {
        let kind = match token.kind {
            TokenKind::Space => return token,
            TokenKind::Name if follows_arrow && Field::named(token.text).is_some() => {
                TokenKind::Field
            }
            TokenKind::Name if is_built_in(token.text) => TokenKind::BuiltIn,
            kind => kind,
        };
        follows_arrow = token.text == "->";
        Token { kind, ..token }
    })
}
