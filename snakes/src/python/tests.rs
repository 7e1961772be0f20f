use super::*;

fn evaluate(source: &str, division: Division) -> Result<String, Halt> {
    Machine::new(division, None).value(&Code::new(source, |_| None), &[], &mut NoMarking).map(|value| value.to_string())
}

#[test]
fn expressions_have_the_values_that_python_gives_them() {
    let cases = [
        ("-7 // 2, -7 % 2, 7 % -2, -7 / 2, divmod(7, -2)", "(-4, 1, -1, -4, (-4, -1))"),
        ("-2 ** 2, 2 ** 3 ** 2, ~5 & 12 | 1 ^ 3, 1 << 3 >> 1, True + True", "(-4, 512, 10, 4, 2)"),
        ("1 < 2 < 2, 0 or 'a', 1 and (), not 1 == 2, 1 if () else 2", "(False, 'a', (), True, 2)"),
        ("{1, True}, (1, 2) == (True, 2), None is None, 1 is True", "({1}, True, True, False)"),
        ("'abc'[::-1], (1, 2, 3)[-1], [1, 2, 3][1:], 'ab' * 2, 'b' in 'abc'", "('cba', 3, [2, 3], 'abab', True)"),
        ("[(i, j) for i in range(3) if i for j in range(i)]", "[(1, 0), (2, 0), (2, 1)]"),
        ("sorted({b: a for a, b in zip('xy', (2, 1))}), max(1, 3), min((4, 2))", "([1, 2], 3, 2)"),
        (
            "sum(x * x for x in range(4)), all([]), any((0, '')), tuple(enumerate('a'))",
            "(14, True, False, ((0, 'a'),))",
        ),
        ("MultiSet([1, 1, 2]) - MultiSet([1]), MultiSet([1, 1])(1), {1} < {1, 2}", "(MultiSet([1, 2]), 2, True)"),
        (
            r#"'it\'s' "\n", str(12) + r'\d', int('7'), 0x1f, isinstance(True, int)"#,
            r#"("it's\n", '12\\d', 7, 31, True)"#,
        ),
    ];
    for (source, expected) in cases {
        assert_eq!(evaluate(source, Division::Floor).as_deref(), Ok(expected), "{source}");
    }
}

#[test]
fn what_has_no_value_says_why() {
    let deep = format!("{}1", "-".repeat(600));
    let cases = [
        ("1 % 0", "ZeroDivisionError"),
        ("(1,)[1]", "IndexError"),
        ("1 < 'a'", "TypeError"),
        ("[a for a, b in [(1,)]]", "ValueError"),
        ("7 / 2", "write `//` to round"),
        ("2 ** 64", "more than 64 bits needs real Python"),
        ("'a'.upper()", "an attribute or a method needs real Python"),
        ("1.5", "needs real Python"),
        ("len(range(10 ** 12))", "so long a range"),
        ("sum(1 for i in range(10 ** 6) for j in range(10 ** 6) if 0)", "so long a computation"),
        (&deep, "nests more than 500 deep"),
    ];
    let check = || {
        cases.iter().for_each(|(source, expected)| {
            let message = evaluate(source, Division::Exact).unwrap_err().to_string();
            assert!(message.contains(expected), "{source}: {message}");
        })
    };
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(64 << 20).spawn_scoped(scope, check).unwrap().join().unwrap()
    });
}
