fathom.conf(5)

# NAME

fathom.conf - Fathom's settings in slurm.conf and plugstack.conf

# SYNOPSIS

```
# slurm.conf
PluginDir=PREFIX/lib/fathom:SLURM_PLUGIN_FOLDER
SelectType=select/cons_tres
SchedulerParameters=bf_licenses,fathom_mode=on
GresTypes=vfpga

# plugstack.conf
optional PREFIX/lib/fathom/spank_fathom.so variance=off
```

# DESCRIPTION

Fathom has no file of its own. Its cluster-wide settings are words of
*SchedulerParameters*. *scontrol reconfigure* applies them. *fathom_spool* and
*fathom_user* also need a restart of *fathomd*(8). A bad setting is logged by name
and leaves stock scheduling. _TIME_ is spelled as for *sbatch --time*. _PERIOD_ is
a number with a unit, from seconds to weeks, or a _TIME_ with days or with hours.

The arguments of the plugin in plugstack.conf are the site's defaults for the
options in *fathom*(7), without their dashes. With the argument *off* the plugin
accepts its options and does nothing, so that queued scripts still run.

# SETTINGS

@settings@

# SEE ALSO

*sfathom*(1), *fathom*(7), *fathomd*(8), *slurm.conf*(5), *spank*(8)
