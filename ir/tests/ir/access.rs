use spelunk_ir::access::{Access, Cell};
use spelunk_ir::{CommandId, VarId};

use crate::parse;

#[test]
fn guards_indices_and_branches_all_count() {
    let model = parse(
        r#"data a: 0..9 = [0, 0] data i: 0..9 = 0 data x: 0..9 = 0
        command "" { when a[1] == a[1]; if a[0] { x = 1; } else { a[i] = 2; } x = 3; }"#,
    );
    let command = &model.commands[CommandId(0)];
    let cell = |variable, element| Cell { variable: VarId(variable), element };
    let reads = vec![cell(0, Some(0)), cell(0, Some(1)), cell(1, None)];
    assert_eq!(Access::of(command), Access { reads, writes: vec![cell(0, None), cell(2, None)] });
    assert_eq!(Access::of_expr(&command.guard[0]), Access { reads: vec![cell(0, Some(1))], writes: vec![] });
}
