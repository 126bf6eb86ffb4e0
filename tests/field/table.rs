//! The reader of tables.

use std::io::{self, Cursor, Read};

use wolfgate::{
    ErrorKind, Result,
    table::{Table, guard},
};

fn open(bytes: impl Read + Send + 'static) -> Result<Table> {
    Table::from_reader(bytes, "t.csv".as_ref(), "name, value", |header| header.has(&["name"]) && header.has(&["value"]))
}

fn read(bytes: impl Into<Vec<u8>>) -> Result<Vec<(String, f64)>> {
    let mut table = open(Cursor::new(bytes.into()))?;
    let (name, value) = (table.require(&["name"])?, table.require(&["value"])?);
    let mut rows = Vec::new();
    while let Some(row) = table.next_row()? {
        rows.push((row.text(name).to_owned(), row.number(value)?));
    }
    Ok(rows)
}

#[test]
fn saved_forms_read_alike() {
    let utf16 = "\u{feff}name\tvalue\r\nZoë\t1.5\r\nb\t2000\r\n".encode_utf16().flat_map(u16::to_le_bytes);
    let forms = [
        "name,value\nZoë,1.5\nb,2000",
        "\u{feff}Name;VALUE;\r\nZoë;1,5;\r\n;;\r\n\r\nb;2.000,0;\r\n",
        "sep=;\nSite, day one\n\n value ; name \n 1.5 ; Zoë \n2 000;b\n",
        "name,value\rZoë,\"1,5\"\rname,value\rb,\"2,000.0\"\r",
    ];
    for form in forms.map(Vec::from).into_iter().chain([utf16.collect()]) {
        assert_eq!(read(form).unwrap(), [("Zoë".into(), 1.5), ("b".into(), 2000.0)]);
    }
}

#[test]
fn errors_name_the_line_and_the_cause() {
    let cases: [(&[u8], &str); 10] = [
        (b"name,value\n\n\na,ten\n", "t.csv, line 4: value `ten` is not a number"),
        (b"title\r\nname,value\r\n\r\n\"a\r\nb\",1\r\nc,ten", "line 6: value `ten`"),
        (b"name,value\ra,1\rb,\r", "line 3: value is empty"),
        (b"name,value\na,1,5\n", "line 2: 3 cells under 2"),
        (b"name\tvalue\na\t1,234\n", "could be a decimal or thousands"),
        (b"value,name\n1,\"a\n2,b\n", "line 2: a quote is never closed"),
        (b"name,value\nZo\xeb,1\n", "line 2: the text is not UTF-8"),
        (b"name,value,Value\n", "two columns are named"),
        (b"a,b\n", "expected the columns name, value"),
        (b"\n", "the file is empty"),
    ];
    for (text, cause) in cases {
        let message = read(text).unwrap_err().to_string();
        assert!(message.contains(cause), "`{message}` lacks `{cause}`");
    }
}

#[test]
fn counts_are_whole() {
    let count = |cell: &str| {
        let mut table = open(Cursor::new(format!("name;value\na;{cell}"))).unwrap();
        table.next_row().unwrap().unwrap().count(1).ok()
    };
    for cell in ["1200", "1.200", "1,200", "1 200", "1200,0", "1200.00", "1.2E+03"] {
        assert_eq!(count(cell), Some(1200), "{cell}");
    }
    for cell in ["1.000", "1,5", "-1", "nan", "inf", "1e30", "1 2"] {
        assert_eq!(count(cell), None, "{cell}");
    }
}

#[test]
fn an_endless_row_is_refused() {
    let mut table = open(Cursor::new("name,value\n").chain(io::repeat(b'a'))).unwrap();
    assert_eq!(table.next_row().err().unwrap().kind(), ErrorKind::Limit);
}

#[test]
fn a_matrix_starts_at_its_numbers() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "Scores of 2026\n0,5;1,25\n2;-1\n").unwrap();
    let (mut table, mut numbers) = (Table::open_matrix(file.path()).unwrap(), Vec::new());
    while let Some(row) = table.next_row().unwrap() {
        numbers.extend((0..row.width()).map(|column| row.number(column).unwrap()));
    }
    assert_eq!(numbers, [0.5, 1.25, 2.0, -1.0]);
}

#[test]
fn guarded_text_is_no_formula_and_comes_back_exactly() {
    let letters: Vec<char> = "='+-@ \t\r\n\",;aé".chars().collect();
    let mut random = fastrand::Rng::with_seed(1);
    let mut writer = csv::Writer::from_writer(b"name,value\n".to_vec());
    let mut rows = Vec::new();
    for _ in 0..5000 {
        let name: String = (0..random.usize(..5)).map(|_| letters[random.usize(..letters.len())]).collect();
        assert!(!guard(&name).starts_with(['=', '+', '-', '@', '\t', '\r']));
        writer.write_record([&*guard(&name), "1"]).unwrap();
        rows.push((name, 1.0));
    }
    assert_eq!(read(writer.into_inner().unwrap()).unwrap(), rows);
}
