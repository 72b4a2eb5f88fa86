//! What a signature shows of an argument's type.

use syn::{Generics, Type, WherePredicate};

use crate::scan::Scan;

/// Traits whose use moves a position, so that a second attempt starts half way.
const HAVE_A_POSITION: &str = "AsyncBufRead AsyncRead AsyncWrite Buf BufMut BufRead \
    DoubleEndedIterator ExactSizeIterator FusedIterator FusedStream Iterator Read Sink Stream \
    TryStream Write";

/// Whether the type is or holds a reader, a writer, an iterator or a stream.
pub fn has_a_position(written: &Type, generics: &Generics) -> bool {
    let words = words(written, generics);
    let is_listed = |word: &String| {
        HAVE_A_POSITION.split(' ').any(|known| known == word.trim_end_matches("Ext"))
    };
    // A function that is handed a reader has no position of its own.
    words.iter().any(is_listed) && !words.iter().any(|word| matches!(&**word, "Fn" | "FnMut"))
}

/// Whether the type plainly is `Copy`.
pub fn is_copy(written: &Type) -> bool {
    const COPY: &str = "bool char f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize";
    match written {
        Type::Path(path) => path
            .path
            .get_ident()
            .map(ToString::to_string)
            .is_some_and(|name| COPY.split(' ').any(|copy| copy == name)),
        other => matches!(other, Type::Reference(_) | Type::Ptr(_)),
    }
}

/// Whether the type plainly is not `Copy`: one of std's owners, or generic without that bound.
pub fn is_owner(written: &Type, generics: &Generics) -> bool {
    const OWNERS: [&str; 8] =
        ["BTreeMap", "Box", "Cow", "HashMap", "HashSet", "PathBuf", "String", "Vec"];
    let is_generic = match written {
        Type::Path(path) => {
            let last = path.path.segments.last();
            if last.is_some_and(|last| OWNERS.iter().any(|owner| last.ident == owner)) {
                return true;
            }
            generics.type_params().any(|parameter| path.path.is_ident(&parameter.ident))
        }
        other => matches!(other, Type::ImplTrait(_)),
    };
    is_generic && !words(written, generics).iter().any(|word| word == "Copy")
}

/// The words of a type, and those of the bounds on the parameters that it names.
fn words(written: &Type, generics: &Generics) -> Vec<String> {
    let mut words = Scan::of(written).words();
    let mut bounds = Vec::new();
    for parameter in generics.type_params() {
        if words.contains(&parameter.ident.to_string()) {
            bounds.extend(Scan::of(&parameter.bounds).words());
        }
    }
    for predicate in generics.where_clause.iter().flat_map(|clause| &clause.predicates) {
        if let WherePredicate::Type(predicate) = predicate {
            if Scan::of(&predicate.bounded_ty).words().iter().all(|word| words.contains(word)) {
                bounds.extend(Scan::of(&predicate.bounds).words());
            }
        }
    }
    words.extend(bounds);
    words
}
