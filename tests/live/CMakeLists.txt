fathom_unit_tests(live fathom_select)
target_sources(live_tests PRIVATE ${PROJECT_SOURCE_DIR}/plugins/select/worker.cpp)
