fathom_unit_tests(live fathom_select)
target_sources(live_tests PRIVATE ${PROJECT_SOURCE_DIR}/plugins/select/worker.cpp)

fathom_program(forecast_quality tests ../bench/forecast/quality.cpp)
target_link_libraries(forecast_quality PRIVATE fathom_select)
