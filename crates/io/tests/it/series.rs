use skyshoe_io::{Calendar, Result, Series, Source, TimeOrigin, TimeUnit, read_series};

fn read(text: &str) -> Result<Vec<Series>> {
    let calendar = Calendar::new(2021.0, TimeUnit::Years)?;
    let origin = TimeOrigin {
        calendar: Some(&calendar),
        ..TimeOrigin::default()
    };
    read_series(&mut Source::from_bytes("cases.csv", text), origin)
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let clean =
        read("date,cases,rain\n2020-01-15,10,1.5\n2020-07-02,,2\n2020-12-31,30,NA\n").unwrap();
    let values = |series: &Series| {
        series
            .points
            .iter()
            .map(|point| point.1)
            .collect::<Vec<_>>()
    };
    assert_eq!(
        (values(&clean[0]), values(&clean[1])),
        (vec![10.0, 30.0], vec![1.5, 2.0])
    );
    assert!((clean[1].points[1].0 - 0.5).abs() < 0.003);
    for saved in [
        "\u{feff}Cases by date\r\n\r\nDate;Cases;Rain\r\n15/01/2020;10;1,5\r\n02/07/2020;;2\r\n;;\r\n31/12/2020;30;n/a\r\n",
        "\"\",\"date\",\"cases\",\"rain\"\n1,2020-01-15,10,1.5\n2,2020-07-02,NA,2\n3,2020-12-31,30,NA\n",
    ] {
        assert_eq!(read(saved).unwrap(), clean, "{saved}");
    }
}

#[test]
fn a_doubtful_table_is_refused_with_the_cause() {
    for (text, cause) in [
        ("date,x\n2015-04,1\n201505,2\n", "\"201505\" is not a date"),
        ("date,x\n2015-04,1\n#N/A,2\n", "line 3"),
        (
            "date  rain  heat\n2015  1     20\n2016        21\n",
            "write NA",
        ),
        (
            "date,x,notes\n2015,1,wet\n2016,2,\n",
            "\"notes\" has no numbers",
        ),
        ("when,cases\n2020,1\n", "no column is called"),
        ("year,month,cases\n2020,1,5\n", "several columns hold times"),
        ("date,cases\n01/02/2020,1\n01/03/2020,2\n", "--date-order"),
        ("date,cases\n2020-01-01,1\n2020-02-30,2\n", "line 3"),
        ("date,cases\n2020-01-01,many\n", "\"many\" is not a number"),
        (
            "date,cases\n2020-01-01,1\n2020-02-01,1,200\n",
            "3 cells under 2",
        ),
    ] {
        let error = read(text).unwrap_err().to_string();
        assert!(
            error.contains(cause) && error.contains("cases.csv"),
            "{error}"
        );
    }
}

#[test]
fn a_year_is_its_middle_unless_it_stands_among_decimal_years() {
    let ages =
        |text: &str| Vec::from_iter(read(text).unwrap()[0].points.iter().map(|point| point.0));
    assert_eq!(ages("year,x\n2015,1\n2016,2\n"), [5.5, 4.5]);
    assert_eq!(ages("year,x\n2015.0,1\n2016.0,2\n"), [5.5, 4.5]);
    assert_eq!(ages("date,x\n2015,1\n2015.5,2\n"), [6.0, 5.5]);
    assert_eq!(ages("time,x\n2015,1\n2015.5,2\n"), [6.0, 5.5]);
    assert_eq!(ages("time,x\n0,1\n2000,2\n"), [0.0, 2000.0]);
}

#[test]
fn comments_change_nothing() {
    let commented = "date,x\n2015,1\n# moved to,\"Hill Farm\n#new gauge, same site, same staff\n#2016,9\n2017,2\n";
    assert_eq!(
        read(commented).unwrap(),
        read("date,x\n2015,1\n2017,2\n").unwrap()
    );
}
