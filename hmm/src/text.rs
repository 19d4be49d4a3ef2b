//! The grammar of messages.

/// The most items that [`listed`] shows.
const MOST_LISTED: usize = 24;

/// Such as `1 state` or `2 rows of covariates`, from the singular.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    if count == 1 {
        return format!("1 {noun}");
    }
    let end = [" of ", " in "].iter().find_map(|word| noun.find(word)).unwrap_or(noun.len());
    let (heads, rest) = noun.split_at(end);
    format!("{count} {}{rest}", Vec::from_iter(heads.split(" or ").map(plural)).join(" or "))
}

/// Such as `there is 1 state` or `there are 2 states`.
pub(crate) fn there_are(count: usize, noun: &str) -> String {
    format!("there {} {}", if count == 1 { "is" } else { "are" }, counted(count, noun))
}

fn plural(noun: &str) -> String {
    let irregular = [("y", "ies"), ("ix", "ices")].into_iter();
    let mut plurals =
        irregular.filter_map(|(one, many)| Some(noun.strip_suffix(one)?.to_owned() + many));
    plurals.next().unwrap_or_else(|| format!("{noun}s"))
}

/// The first few items, with commas.
pub(crate) fn listed(items: impl ExactSizeIterator<Item = String>) -> String {
    let rest = items.len().checked_sub(MOST_LISTED).filter(|&rest| rest > 0);
    let rest = rest.map(|rest| format!("and {rest} more"));
    Vec::from_iter(items.take(MOST_LISTED).chain(rest)).join(", ")
}
