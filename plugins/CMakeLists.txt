fathom_subdirectories()
