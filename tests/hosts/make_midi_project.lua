-- Saves an Ardour project in which the MIDI track "keys" plays Sinebank on the sound of "wet".
-- Arguments: folder, sample rate, and the routing: "sidechain", "bus", "series" for a bus with two
-- instances, "guitar" for a bus that takes its notes from a second instance, which hears a guitar, or
-- "mono" for a mono track with no notes.
-- Then the plugin's name or class id.

AudioEngine:set_backend("None (Dummy)", "", "")
local session = assert(create_session(arg[1], "song", tonumber(arg[2])))
local order, normal = ARDOUR.PresentationInfo.max_order, ARDOUR.TrackMode.Normal
local audio, midi = ARDOUR.DataType("audio"), ARDOUR.DataType("midi")
local one_midi = ARDOUR.ChanCount(midi, 1)
local wet = session:new_audio_track(2, 2, nil, 1, "wet", order, normal, true):front()
local keys = session
    :new_midi_track(one_midi, one_midi, true, ARDOUR.PluginInfo(), nil, nil, 1, "keys", order, normal, false, false)
    :front()
local function new_sinebank()
    return ARDOUR.LuaAPI.new_plugin(session, arg[4] or "Sinebank", ARDOUR.PluginType.VST3, "")
end
local processor = new_sinebank()
local insert = processor:to_insert()

if arg[3] == "mono" then
    local mono = session:new_audio_track(1, 2, nil, 1, "mono", order, normal, true):front()
    mono:set_strict_io(true)
    assert(mono:add_processor_by_index(processor, 0, nil, true) == 0)
    wet:output():disconnect_all(nil)
elseif arg[3] == "sidechain" then
    assert(wet:add_processor_by_index(processor, 0, nil, true) == 0)
    wet:add_sidechain(processor)
    insert:sidechain_input():add_port(keys:output():midi(0):name(), nil, midi)
    local pins = insert:input_map(0)
    pins:set(midi, 0, 0)
    insert:set_input_map(0, pins)
else
    local function new_bus(name)
        return session:new_audio_route(2, 2, nil, 1, name, ARDOUR.PresentationInfo.Flag.AudioBus, order):front()
    end
    local bus = new_bus("bus")
    local source = keys
    if arg[3] == "guitar" then
        -- With the plugin on its own track, Ardour would play the guitar early by the bus's latency.
        local guitar = session:new_audio_track(2, 2, nil, 1, "guitar", order, normal, true):front()
        source = new_bus("chords")
        source:set_strict_io(false)
        assert(source:add_processor_by_index(new_sinebank(), 0, nil, true) == 0)
        source:output():disconnect_all(nil)
        local senders = ARDOUR.RouteListPtr()
        senders:push_back(guitar)
        session:add_internal_sends(source, ARDOUR.Placement.PreFader, senders)
        guitar:nth_send(0):to_send():gain_control():set_value(1, PBD.GroupControlDisposition.NoGroup)
    end
    bus:input():add_port(source:output():midi(0):name(), nil, midi)
    assert(bus:add_processor_by_index(processor, 0, nil, true) == 0)
    if arg[3] == "series" then
        assert(bus:add_processor_by_index(new_sinebank(), 1, nil, true) == 0)
    end
    wet:output():disconnect_all(nil)
    for side = 0, 1 do
        wet:output():audio(side):connect(bus:input():audio(side):name())
        bus:output():audio(side):connect(session:master_out():input():audio(side):name())
    end
end

session:save_state("", false, false, false, false, false)
close_session()
