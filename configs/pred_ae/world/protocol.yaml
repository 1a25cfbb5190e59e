# Your own conditioning protocol, for model=cortico_hippocampal: add world.path=FILE.
_target_: envs.conditioning.world.ProtocolFile
path: ???
encoding: utf-8
