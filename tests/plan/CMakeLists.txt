fathom_unit_tests(plan fathom_select)

fathom_program(plan_decisions tests ../bench/plan/decisions.cpp)
fathom_program(plan_quality tests ../bench/plan/quality.cpp)
target_link_libraries(plan_decisions PRIVATE fathom_select)
target_link_libraries(plan_quality PRIVATE fathom_select)
