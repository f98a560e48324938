//! The sample shop's order system. Its three orders are made up, and nothing changes them.

use super::{Answer, Arguments};

const ORDERS: [(&str, &str, &str, &str); 3] = [
    ("1001", "a two-person tent", "€189.00", "was delivered on Monday"),
    ("1002", "hiking boots, size 42", "€129.00", "is on its way, and should arrive tomorrow"),
    ("1003", "a sleeping bag", "€94.90", "is being packed"),
];

pub(super) fn call(path: &str, arguments: &Arguments) -> Answer {
    let wanted = arguments.get("order").and_then(|number| number.as_str());
    let Some((number, goods, price, status)) = ORDERS.iter().find(|(number, ..)| Some(*number) == wanted) else {
        return Answer::Failed("There is no such order.".to_owned());
    };
    Answer::Done(match path {
        "refunds" => format!("We have refunded {price} for order {number}. Your bank takes up to 5 days to show it."),
        _ => format!("Order {number} ({goods}, {price}) {status}."),
    })
}
