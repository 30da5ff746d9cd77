fathom_unit_tests(live fathom_select)
