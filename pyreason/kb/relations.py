"""The relations of ConceptNet and ATOMIC, by their predicate names."""

CONCEPTNET_RELATIONS = frozenset(
    """
    antonym at_location capable_of causes causes_desire created_by defined_as derived_from desire_of desires
    distinct_from entails etymologically_derived_from etymologically_related_to external_url form_of has_a has_context
    has_first_subevent has_last_subevent has_pain_character has_pain_intensity has_prerequisite has_property
    has_subevent inherits_from instance_of is_a located_near location_of_action made_of manner_of motivated_by_goal
    obstructed_by part_of receives_action related_to similar_to symbol_of synonym used_for

    not_capable_of not_causes not_desires not_has_a not_has_property not_is_a not_made_of not_used_for

    dbpedia_capital dbpedia_field dbpedia_genre dbpedia_genus dbpedia_influenced_by dbpedia_known_for dbpedia_language
    dbpedia_leader dbpedia_occupation dbpedia_product
    """.split()  # noqa: SIM905
)

# ATOMIC-2020 took seven of its relations from ConceptNet, so the two sets overlap.
ATOMIC_RELATIONS = frozenset(
    """
    o_effect o_react o_want x_attr x_effect x_intent x_need x_react x_want

    at_location capable_of causes desires has_property has_subevent hindered_by is_after is_before is_filled_by
    made_up_of not_desires object_use x_reason
    """.split()  # noqa: SIM905
)

SENTENCE_RELATION = "states"
"""From a file to each of its sentences."""

KNOWN_RELATIONS = CONCEPTNET_RELATIONS | ATOMIC_RELATIONS
