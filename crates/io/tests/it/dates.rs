use approx::assert_abs_diff_eq;
use skyshoe_io::TimeUnit;

use crate::support::*;

/// The plain tree, with these labels and its lengths multiplied by `scale`.
fn labelled([a, b, c]: [&str; 3], scale: f64) -> String {
    format!(
        "(('{a}':{scale},'{b}':{}):{scale},'{c}':{scale});",
        2.0 * scale
    )
}

const ISO: [&str; 3] = ["a_2019-07-20", "b_2020-07-20", "c_2018-07-20"];

#[test]
fn dates_are_found_anywhere_in_labels() {
    let patterns = [
        "x_Y-07-20",
        "A/Perth/16/2009|Y/07/20|1-1409",
        "20/07/Y_s1",
        "s1|07/20/Y|12_13",
        "s1.20.07.Y",
        "s1_20-Jul-Y",
        "s1_Y_07_20",
        "s1_Y0720",
        "1850_Y.55_2011.25_-12.5",
    ];
    for pattern in patterns {
        let labels = ["2019", "2020", "2018"].map(|year| pattern.replace('Y', year));
        let text = labelled(labels.each_ref().map(String::as_str), 1.0);
        assert_eq!(last_day(read(text, "")), "2020-07-20", "{pattern}");
    }
}

#[test]
fn partial_dates_are_intervals() {
    let mixed = labelled(["a|2019-07-20", "b|2020-XX-XX", "c|2018-07"], 1.0);
    assert_eq!(last_day(read(mixed, "")), "2020-07-20");
    // Tips at the very start and the very end of a year leave only one calendar.
    let years = read(
        "(a_2015:1,b_2015:1.999,c_2018:4.5,d_2018:4.5,e_2018:4.5);",
        "",
    );
    assert_abs_diff_eq!(
        years.unwrap().calendar.unwrap().last_date(),
        2018.5,
        epsilon = 0.0011
    );
}

#[test]
fn the_unit_comes_from_the_dates_and_is_never_assumed() {
    let unit = |text: String| read(text, "").unwrap().time_unit;
    assert_eq!(unit(labelled(ISO, 1.0)), Some(TimeUnit::Years));
    assert_eq!(unit(labelled(ISO, 365.5)), Some(TimeUnit::Days));
    assert_eq!(unit(labelled(ISO, 12.0)), Some(TimeUnit::Months));
    assert_eq!(unit(PLAIN.into()), None);
    assert_eq!(unit("(a_2020-07-20:5,b_2020-07-20:5);".into()), None);
    assert_eq!(unit(labelled(["a_11", "b_10", "c_12"], 1.0)), None);
}

#[test]
fn ages_before_present_give_the_age_of_the_youngest() {
    let input = read(labelled(["a_1500_30", "b_500_90", "c_2500_45"], 1000.0), "").unwrap();
    assert_eq!((input.youngest_age, input.calendar), (Some(500.0), None));
}

#[test]
fn serial_numbers_and_coordinates_are_not_dates() {
    for labels in [
        ["s_2001", "s_2002", "s_2009"],
        ["s_20190720", "s_20190745", "s_20190701"],
        ["2014-12-456", "2014-12-457", "2014-11-3"],
        ["a_51.5_7.2", "b_48.1_2.3", "c_40.4_3.7"],
    ] {
        let input = read(labelled(labels, 0.01), "").unwrap();
        assert_eq!((input.calendar, input.youngest_age), (None, None));
    }
}

#[test]
fn depths_that_contradict_the_dates_are_refused() {
    let substitutions = |[a, b, c]: [&str; 3]| format!("(({a}:0.03,{b}:0.01):0.01,{c}:0.02);");
    let cases = [
        ISO,
        ["a_20190720", "b_20200720", "c_20180720"],
        ["a_2019-07", "b_2020-07", "c_2018-07"],
        ["a_2019.55", "b_2020.55", "c_2018.55"],
        ["a[&date=2019.55]", "b[&date=2020.55]", "c[&date=2018.55]"],
    ];
    for labels in cases {
        assert_refused(read(substitutions(labels), ""), "not a time tree");
        assert_refused(
            read(substitutions(labels), "last_date = 2020.55"),
            "TreeTime",
        );
        assert!(read(substitutions(labels), "ignore_dates = true").is_ok());
    }
    assert_refused(
        read(labelled(ISO, 1.0), "time_unit = 'days'"),
        "in years, not days",
    );
}

#[test]
fn vague_dates_cannot_outvote_those_that_contradict() {
    let tip = |n: usize| {
        format!(
            "t{n}[&date={}]:0.00{n}",
            if n < 4 { 2010 + n } else { 2020 }
        )
    };
    let tips: Vec<String> = (1..30).map(tip).collect();
    assert_refused(
        read(format!("({});", tips.join(",")), ""),
        "not a time tree",
    );
}

#[test]
fn a_few_redated_tips_are_listed() {
    let tip = |n: usize| format!("t{n}_{}-01-01:{}", 2000 + n, if n == 3 { 9 } else { n });
    let tips: Vec<String> = (1..=10).map(tip).collect();
    let input = read(format!("({});", tips.join(",")), "").unwrap();
    assert_notice(&input, "not at their date: \"t3_2003-01-01\"");
    assert_eq!(last_day(Ok(input)), "2010-01-01");
}

#[test]
fn a_clock_tree_is_offered_its_time_scale() {
    let text = labelled(["a_2019.50", "b_2020.50", "c_2018.50"], 0.002);
    assert_refused(read(&text, ""), "--time-scale 500");
    assert_eq!(last_day(read(&text, "time_scale = 500")), "2020-07-02");
}

#[test]
fn impossible_dates_are_refused_by_name() {
    for date in ["2016-06-2016", "2019-02-29", "2019-13-01"] {
        let text = labelled([&format!("a_{date}"), ISO[1], ISO[2]], 1.0);
        assert_refused(
            read(text, ""),
            &format!("\"{date}\" is not a possible date"),
        );
    }
}

#[test]
fn the_order_of_day_and_month_is_settled_or_asked_for() {
    let by_depth = "(a_01/02/2020:10,b_01/03/2020:39,c_01/05/2020:100);";
    assert_eq!(last_day(read(by_depth, "")), "2020-05-01");
    let unsettled = labelled(["a_01/02/2019", "b_01/02/2020", "c_01/02/2018"], 1.0);
    assert_refused(read(&unsettled, ""), "--date-order");
    assert_eq!(
        last_day(read(&unsettled, "date_order = 'month-first'")),
        "2020-01-02"
    );
}

#[test]
fn annotations_come_before_labels() {
    let text = r#"((a_1999-01-01[&date="2019-07-20",CI_date={1,2}]:1,b_1999-01-01:2[&update=1,date=2020.55]):1,c_1999-01-01[&CI_height={1,2}][&date=2018.55]:1);"#;
    assert_eq!(last_day(read(text, "")), "2020-07-20");
}

#[test]
fn the_last_date_gives_a_calendar() {
    assert_eq!(last_day(read(PLAIN, "last_date = 20200630")), "2020-06-30");
    assert_refused(read(PLAIN, "last_date = 202006"), "202006 is not a date");
    for setting in ["2020-07-20", "'2020-07-20'", "2020.55"] {
        assert_eq!(
            last_day(read(PLAIN, &format!("last_date = {setting}"))),
            "2020-07-20"
        );
    }
    let days = read(PLAIN, "last_date = 2020-03-01\ntime_unit = 'days'").unwrap();
    assert_eq!(days.calendar.unwrap().iso_date(1.0).unwrap(), "2020-02-29");
    assert_refused(
        read(PLAIN, "last_date = 2020\ntime_unit = 'generations'"),
        "--time-scale",
    );
}
