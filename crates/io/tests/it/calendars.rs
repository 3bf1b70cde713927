use approx::assert_abs_diff_eq;
use jiff::ToSpan;
use skyshoe_io::{Calendar, Time, TimeOrigin, TimeUnit};

fn time(text: &str) -> Time {
    text.parse().unwrap()
}

#[test]
fn days_count_back_as_the_civil_calendar_does() {
    let last = jiff::civil::date(2101, 3, 1);
    let calendar = Calendar::new(time("2101-03-01").decimal_year(), TimeUnit::Days).unwrap();
    for age in (0..80_000).step_by(7) {
        let day = (last - age.days()).to_string();
        assert_eq!(calendar.iso_date(age.into()).unwrap(), day);
        assert_abs_diff_eq!(
            calendar.age(time(&day).decimal_year()),
            age.into(),
            epsilon = 1e-6
        );
    }
}

#[test]
fn deep_time_has_years_but_no_days() {
    let calendar = Calendar::new(2000.0, TimeUnit::Years).unwrap();
    assert_eq!(calendar.decimal_year(1e6), -998_000.0);
    assert_eq!(calendar.iso_date(1e6), None);
    assert_eq!(calendar.iso_date(f64::INFINITY), None);
    assert_eq!(calendar.iso_date(0.0).unwrap(), "2000-01-01");
}

#[test]
fn a_time_is_an_age_or_a_date() {
    let calendar = Calendar::new(2020.5, TimeUnit::Years).unwrap();
    let origin = TimeOrigin {
        calendar: Some(&calendar),
        youngest_age: Some(100.0),
        ..TimeOrigin::default()
    };
    let age = |text, height| time(text).age(origin, height).unwrap();
    assert_eq!(age("103BP", 10.0), 3.0);
    assert!(time("103BP").age(TimeOrigin::default(), 10.0).is_err());
    assert_eq!(age("3", 10.0), 3.0);
    assert_eq!(age("50", 10.0), 50.0);
    assert_eq!(age("2015.5", 10.0), 5.0);
    assert_eq!(age("2015.5", 5000.0), 2015.5);
    assert_eq!(age("2015.5CE", 5000.0), 5.0);
    assert_eq!(age("2015-07-02", 5000.0), 5.0);
    assert!(time("2015-07-02").age(TimeOrigin::default(), 10.0).is_err());
    for bad in ["2016-06-2016", "01/02/2020", "1,5", "NaN", "soon", ""] {
        assert!(bad.parse::<Time>().is_err(), "{bad}");
    }
}

#[test]
fn options_survive_json() {
    let options =
        crate::support::options("last_date = 2020-03-01\ntime_unit = 'Day'\nburnin = 0.2");
    let json = serde_json::to_string(&options).unwrap();
    assert_eq!(options, serde_json::from_str(&json).unwrap());
    let merged = crate::support::options("burnin = 0.5").or(options);
    assert_eq!(
        (merged.burnin, merged.time_unit),
        (Some(0.5), Some(TimeUnit::Days))
    );
}

#[test]
fn a_year_or_a_day_is_never_taken_for_an_age_unawares() {
    let age = |text, unit, height| {
        let calendar = Calendar::new(2020.5, unit).unwrap();
        let origin = TimeOrigin {
            calendar: Some(&calendar),
            ..TimeOrigin::default()
        };
        time(text)
            .age(origin, height)
            .map_err(|error| error.to_string())
    };
    assert_eq!(age("1990", TimeUnit::Years, 5.0), Ok(30.5));
    assert_eq!(age("2022", TimeUnit::Years, 5.0), Ok(-1.5));
    assert_eq!(age("20150702", TimeUnit::Years, 5.0), Ok(5.0));
    assert_eq!(age("20000000", TimeUnit::Years, 3e7), Ok(2e7));
    assert_eq!(age("1900", TimeUnit::Days, 3000.0), Ok(1900.0));
    assert!(
        age("2014", TimeUnit::Days, 3000.0)
            .unwrap_err()
            .contains("2014CE")
    );
}
