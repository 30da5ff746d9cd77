# shellcheck shell=bash
# Leaves out Fathom's select plugin, so that stock Slurm places jobs on boards.
mkdir -p "$FATHOM_CLUSTER/plugins"
ln -s "$FATHOM_CLUSTER/fathom/lib/fathom/gres_vfpga.so" "$FATHOM_CLUSTER/plugins/"
sed -i "/^PluginDir=/s|=[^:]*|=$FATHOM_CLUSTER/plugins|" "$SLURM_CONF"
