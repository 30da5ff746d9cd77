# docs/mrsch.md gives the command that makes this model.
configure_file(mrsch.model ${PROJECT_BINARY_DIR}/share/fathom/mrsch.model COPYONLY)
