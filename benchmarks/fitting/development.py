"""The working tables on which members and the plan's constants were chosen. None is reported.

They are all those of `working/` that share no group with the first 16 of `holdout.cases`.
"""

from collections.abc import Iterator

from benchmarks.fitting.targets import Cases

TABLES = (
    *("amazon_app_reviews", "amsterdam_airbnb_price", "bank_marketing_full"),
    *("bike_sharing_hourly", "building_complaint_days", "car_msrp"),
    *("charity_mailing_response", "chem97_alevel_score", "fine_food_reviews"),
    *("flchain_death", "imdb_movies_rating", "injury_claim_amount"),
    *("innsbruck_rain", "king_county_house_price", "lecture_ratings"),
    *("liar_statements", "life_policy_surrender", "motor_claim_australia"),
    *("motor_claim_belgium", "nyc_flights_late", "nyc_weather_visibility"),
    *("olympic_medal", "patient_admission_labs", "pe_malware_headers"),
    *("phishing_sites", "pierce_county_house_price", "rand_hie_spending"),
    *("spotify_genre", "taiwan_card_default", "texas_housing_median"),
    *("travel_insurance_claim", "video_game_sales", "yrbss_sleep"),
)


def development_tables(drawn: Cases) -> Iterator[str]:
    if seen := sorted({case.name for case in drawn["working"]}.intersection(TABLES)):
        yield f"These were used in development, so figures with them are optimistic: {seen}"
    else:
        yield f"No reported table is among the {len(TABLES)} development tables."
