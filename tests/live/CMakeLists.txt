fathom_unit_tests(live fathom_select)
target_sources(live_tests PRIVATE ${PROJECT_SOURCE_DIR}/plugins/select/worker.cpp)

fathom_program(forecast_quality tests ../bench/forecast/quality.cpp)
target_link_libraries(forecast_quality PRIVATE fathom_select)

fathom_module(fast_clock ../bench/live/fast_clock.c)
set_target_properties(fast_clock PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
