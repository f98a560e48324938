//! The tables of `migrations/`, as diesel sees them.

diesel::table! {
    installation (id) {
        id -> BigInt,
        revision -> BigInt,
        keys -> Binary,
        restored_at -> Nullable<BigInt>,
        is_unsettled -> Bool,
    }
}

diesel::table! {
    nodes (id) {
        id -> Binary,
        seen_at -> BigInt,
    }
}

diesel::table! {
    workspaces (id) {
        id -> Binary,
        slug -> Text,
        name -> Text,
        revision -> BigInt,
        sample_revision -> Nullable<BigInt>,
    }
}

diesel::table! {
    terms (workspace_id) {
        workspace_id -> Binary,
        gates -> Text,
        budget -> Text,
        inbox -> Text,
        embedding -> Text,
        toolbox -> Text,
        headers -> Binary,
        assistant_model -> Nullable<Text>,
        slack -> Nullable<Text>,
        slack_secrets -> Nullable<Binary>,
    }
}

diesel::table! {
    people (id) {
        id -> Binary,
        email -> Text,
        name -> Text,
        password -> Nullable<Text>,
        subject -> Nullable<Text>,
    }
}

diesel::table! {
    memberships (person_id, workspace_id) {
        person_id -> Binary,
        workspace_id -> Binary,
        role -> Text,
    }
}

diesel::table! {
    sessions (digest) {
        digest -> Binary,
        person_id -> Binary,
        expires_at -> BigInt,
    }
}

diesel::table! {
    links (digest) {
        digest -> Binary,
        id -> Binary,
        purpose -> Text,
        email -> Text,
        workspace_id -> Nullable<Binary>,
        role -> Text,
        made_by -> Nullable<Binary>,
        expires_at -> BigInt,
        team -> Nullable<Text>,
    }
}

diesel::table! {
    throttles (key) {
        key -> Binary,
        ends -> Text,
        expires_at -> BigInt,
    }
}

diesel::table! {
    audit (id) {
        id -> Binary,
        workspace_id -> Binary,
        actor -> Text,
        action -> Text,
        detail -> Text,
        created_at -> BigInt,
    }
}

diesel::table! {
    tokens (digest) {
        digest -> Binary,
        id -> Binary,
        workspace_id -> Binary,
        role -> Text,
        name -> Text,
        made_by -> Nullable<Binary>,
        created_at -> BigInt,
    }
}

diesel::table! {
    providers (workspace_id, key) {
        workspace_id -> Binary,
        key -> Text,
        settings -> Text,
        secrets -> Binary,
    }
}

diesel::table! {
    passages (workspace_id, id) {
        workspace_id -> Binary,
        id -> Binary,
        body -> Text,
    }
}

diesel::table! {
    sources (workspace_id, id, position) {
        workspace_id -> Binary,
        id -> Binary,
        position -> BigInt,
        passage_id -> Binary,
    }
}

diesel::table! {
    vectors (workspace_id, model, passage_id) {
        workspace_id -> Binary,
        model -> Text,
        passage_id -> Binary,
        vector -> Binary,
    }
}

diesel::table! {
    imports (id) {
        id -> Binary,
        workspace_id -> Binary,
        agent -> Text,
        name -> Text,
        body -> Text,
    }
}

diesel::table! {
    agents (workspace_id, key) {
        workspace_id -> Binary,
        key -> Text,
        name -> Text,
        model -> Text,
        second_model -> Nullable<Text>,
        instructions -> Text,
        active -> Bool,
        voice_only -> Bool,
        knowledge -> Text,
        tools -> Text,
    }
}

diesel::table! {
    teams (workspace_id, key) {
        workspace_id -> Binary,
        key -> Text,
        name -> Nullable<Text>,
        coordinator -> Text,
        fallback_reply -> Nullable<Text>,
        hand_off_reply -> Nullable<Text>,
        limits -> Text,
        revision -> BigInt,
        last_approved -> Text,
        quick_routing -> Bool,
        reviewer -> Text,
        protected -> Bool,
        release_request -> Text,
        chat -> Text,
        tickets -> Text,
        leader -> Nullable<Binary>,
        archived -> Bool,
    }
}

diesel::table! {
    connections (workspace_id, team, position) {
        workspace_id -> Binary,
        team -> Text,
        position -> BigInt,
        agent -> Text,
        alias -> Text,
        hint -> Text,
        approved -> Bool,
    }
}

diesel::table! {
    plans (id) {
        id -> Binary,
        workspace_id -> Binary,
        responder -> Text,
        number -> BigInt,
        body -> Text,
        created_at -> BigInt,
        author -> Text,
        note -> Text,
    }
}

diesel::table! {
    live_plans (workspace_id, responder) {
        workspace_id -> Binary,
        responder -> Text,
        plan_id -> Binary,
    }
}

diesel::table! {
    channels (id) {
        id -> Binary,
        workspace_id -> Binary,
        key -> Text,
        kind -> Text,
        responder -> Text,
        active -> Bool,
        drafts -> Bool,
        sends_per_second -> Nullable<BigInt>,
        disclosure -> Nullable<Text>,
        settings -> Text,
        secrets -> Binary,
    }
}

diesel::table! {
    subscriptions (channel_id) {
        channel_id -> Binary,
        node_id -> Binary,
    }
}

diesel::table! {
    channel_memory (channel_id, key) {
        channel_id -> Binary,
        key -> Text,
        value -> Binary,
    }
}

diesel::table! {
    channel_troubles (channel_id, side) {
        channel_id -> Binary,
        side -> Text,
        workspace_id -> Binary,
        reason -> Text,
        since -> BigInt,
    }
}

diesel::table! {
    held (id) {
        id -> Binary,
        workspace_id -> Binary,
        channel_id -> Binary,
        file -> Text,
        reason -> Text,
        sender -> Nullable<Text>,
        summary -> Text,
        created_at -> BigInt,
    }
}

diesel::table! {
    contacts (id) {
        id -> Binary,
        workspace_id -> Binary,
        name -> Nullable<Text>,
        email -> Nullable<Text>,
        phone -> Nullable<Text>,
        blocked -> Bool,
        findable -> Text,
    }
}

diesel::table! {
    identities (id) {
        id -> Binary,
        workspace_id -> Binary,
        channel_id -> Binary,
        address -> Text,
        alias -> Nullable<Text>,
        contact_id -> Binary,
        wrote_at -> Nullable<BigInt>,
        blocked -> Bool,
        reply_email -> Nullable<Text>,
    }
}

diesel::table! {
    mail_rates (identity_id) {
        identity_id -> Binary,
        ends_at -> BigInt,
        turns -> BigInt,
    }
}

diesel::table! {
    conversations (id) {
        id -> Binary,
        workspace_id -> Binary,
        audience -> Text,
        channel_id -> Nullable<Binary>,
        identity_id -> Nullable<Binary>,
        number -> BigInt,
        thread -> BigInt,
        is_test -> Bool,
        created_at -> BigInt,
        status -> Text,
        ends_at -> Nullable<BigInt>,
        quiet_until -> Nullable<BigInt>,
        limited_until -> Nullable<BigInt>,
        consultations -> BigInt,
        undelivered -> Bool,
        last_seq -> BigInt,
        last_contact_seq -> BigInt,
        covered_seq -> BigInt,
        handed_off_seq -> BigInt,
        window_ends_at -> BigInt,
        window_replies -> BigInt,
        due_at -> Nullable<BigInt>,
        node_id -> Nullable<Binary>,
        fence -> BigInt,
        turn -> BigInt,
        turn_open -> Bool,
        context -> Nullable<Text>,
        assignee -> Nullable<Binary>,
        wake_at -> Nullable<BigInt>,
        care -> Text,
        queue -> Text,
        rank -> BigInt,
    }
}

diesel::table! {
    labels (conversation_id, label) {
        conversation_id -> Binary,
        label -> Text,
        workspace_id -> Binary,
    }
}

diesel::table! {
    typists (conversation_id, person_id) {
        conversation_id -> Binary,
        person_id -> Binary,
        ends_at -> BigInt,
    }
}

diesel::table! {
    saved_replies (workspace_id, title) {
        workspace_id -> Binary,
        title -> Text,
        text -> Text,
    }
}

diesel::table! {
    unindexed (conversation_id, seq) {
        conversation_id -> Binary,
        seq -> BigInt,
        is_changed -> Bool,
    }
}

diesel::table! {
    messages (conversation_id, seq) {
        conversation_id -> Binary,
        seq -> BigInt,
        workspace_id -> Binary,
        author -> Text,
        author_id -> Nullable<Text>,
        private -> Bool,
        identity_id -> Nullable<Binary>,
        platform_id -> Nullable<Text>,
        digest -> Nullable<Text>,
        edited_at -> Nullable<BigInt>,
        verified -> Bool,
        text -> Text,
        attachments -> Text,
        created_at -> BigInt,
    }
}

diesel::table! {
    turns (conversation_id, number) {
        conversation_id -> Binary,
        number -> BigInt,
        workspace_id -> Binary,
        plan_id -> Binary,
        crashes -> BigInt,
        started_at -> BigInt,
        duration_ms -> Nullable<BigInt>,
        outcome -> Nullable<Text>,
        limit_met -> Nullable<Text>,
        reason -> Nullable<Text>,
        urgent -> Bool,
        reply_seq -> Nullable<BigInt>,
        responder -> Text,
        uncounted -> Nullable<Bool>,
    }
}

diesel::table! {
    steps (conversation_id, turn, position) {
        conversation_id -> Binary,
        turn -> BigInt,
        position -> BigInt,
        workspace_id -> Binary,
        kind -> Text,
        tokens -> BigInt,
        detail -> Text,
    }
}

diesel::table! {
    citations (conversation_id, seq, passage_id) {
        conversation_id -> Binary,
        seq -> BigInt,
        passage_id -> Binary,
        workspace_id -> Binary,
    }
}

diesel::table! {
    gaps (id) {
        id -> Binary,
        workspace_id -> Binary,
        conversation_id -> Binary,
        seq -> BigInt,
        agent -> Text,
        question -> Text,
        terms -> Text,
    }
}

diesel::table! {
    reviews (id) {
        id -> Binary,
        workspace_id -> Binary,
        conversation_id -> Binary,
        is_open -> Bool,
        body -> Text,
    }
}

diesel::table! {
    facts (id) {
        id -> Binary,
        workspace_id -> Binary,
        contact_id -> Nullable<Binary>,
        text -> Text,
        author -> Text,
        created_at -> BigInt,
    }
}

diesel::table! {
    schedules (id) {
        id -> Binary,
        workspace_id -> Binary,
        next_at -> Nullable<BigInt>,
        body -> Text,
    }
}

diesel::table! {
    schedule_runs (id) {
        id -> Binary,
        workspace_id -> Binary,
        schedule_id -> Binary,
        body -> Text,
    }
}

diesel::table! {
    outbox (conversation_id, seq, part) {
        conversation_id -> Binary,
        seq -> BigInt,
        part -> BigInt,
        workspace_id -> Binary,
        channel_id -> Binary,
        address -> Text,
        context -> Nullable<Text>,
        body -> Text,
        automated -> Bool,
        retry_until -> BigInt,
        delivery -> Text,
        due_at -> Nullable<BigInt>,
        node_id -> Nullable<Binary>,
        attempts -> BigInt,
        tried_at -> Nullable<BigInt>,
        platform_id -> Nullable<Text>,
        error -> Nullable<Text>,
        confirm_by -> Nullable<BigInt>,
    }
}

diesel::table! {
    jobs (id) {
        id -> Binary,
        workspace_id -> Binary,
        task -> Text,
        due_at -> BigInt,
        node_id -> Nullable<Binary>,
        attempts -> BigInt,
    }
}

diesel::table! {
    tallies (id) {
        id -> Binary,
        workspace_id -> Binary,
        channel -> Text,
        day -> BigInt,
        counts -> Text,
    }
}

diesel::table! {
    usage (workspace_id, day, responder, channel, agent, model, is_specialist, plan) {
        workspace_id -> Binary,
        day -> BigInt,
        responder -> Text,
        channel -> Text,
        agent -> Text,
        model -> Text,
        is_specialist -> Bool,
        answers -> BigInt,
        hand_offs -> BigInt,
        fallbacks -> BigInt,
        limits_met -> BigInt,
        duration_ms -> BigInt,
        input_tokens -> BigInt,
        output_tokens -> BigInt,
        cached_tokens -> BigInt,
        cache_written_tokens -> BigInt,
        whatsapp_messages -> BigInt,
        resolved -> BigInt,
        resolved_alone -> BigInt,
        replied -> BigInt,
        first_reply_ms -> BigInt,
        ratings -> BigInt,
        good_ratings -> BigInt,
        plan -> BigInt,
    }
}

diesel::table! {
    standings (workspace_id) {
        workspace_id -> Binary,
        month -> BigInt,
        percent -> BigInt,
    }
}

diesel::table! {
    rates (key) {
        key -> Binary,
        full_at -> BigInt,
    }
}

diesel::table! {
    backups (id) {
        id -> BigInt,
        due_at -> Nullable<BigInt>,
        made_at -> Nullable<BigInt>,
        trouble -> Nullable<Text>,
        keeper -> Nullable<Binary>,
    }
}

diesel::table! {
    retired_sources (workspace_id, agent, id) {
        workspace_id -> Binary,
        agent -> Text,
        id -> Binary,
        body -> Text,
    }
}

diesel::table! {
    previews (id) {
        id -> Binary,
        workspace_id -> Binary,
        team -> Text,
        digest -> Binary,
        name -> Text,
        expires_at -> BigInt,
    }
}

diesel::table! {
    feedback (conversation_id, seq) {
        conversation_id -> Binary,
        seq -> BigInt,
        workspace_id -> Binary,
        team -> Text,
        author -> Text,
        is_good -> Bool,
        text -> Text,
        created_at -> BigInt,
    }
}

diesel::table! {
    cases (id) {
        id -> Binary,
        workspace_id -> Binary,
        team -> Text,
        name -> Text,
        conversation_id -> Nullable<Binary>,
        body -> Text,
    }
}

diesel::table! {
    replays (id) {
        id -> Binary,
        workspace_id -> Binary,
        team -> Text,
        plans -> Text,
        body -> Text,
    }
}

diesel::table! {
    replay_results (replay_id, position) {
        replay_id -> Binary,
        position -> BigInt,
        conversation_id -> Nullable<Binary>,
        rank -> BigInt,
        body -> Text,
    }
}

diesel::table! {
    rooms (conversation_id) {
        conversation_id -> Binary,
        workspace_id -> Binary,
        key -> Nullable<Text>,
        title -> Text,
        floor -> Text,
        busy -> Bool,
    }
}

diesel::table! {
    posts (conversation_id, seq) {
        conversation_id -> Binary,
        seq -> BigInt,
        workspace_id -> Binary,
        thread -> BigInt,
        replies -> BigInt,
        slack -> Nullable<Text>,
        extras -> Text,
    }
}

diesel::table! {
    tickets (id) {
        id -> Binary,
        workspace_id -> Binary,
        team -> Text,
        number -> BigInt,
        title -> Text,
        description -> Text,
        status -> Text,
        assignee -> Text,
        parent -> Nullable<Binary>,
        origin -> Nullable<Binary>,
        identity_id -> Nullable<Binary>,
        pointed -> Text,
        created_at -> BigInt,
    }
}

diesel::table! {
    ticket_words (workspace_id, word, ticket_id) {
        workspace_id -> Binary,
        word -> Text,
        ticket_id -> Binary,
    }
}

diesel::table! {
    ticket_counters (workspace_id, team) {
        workspace_id -> Binary,
        team -> Text,
        issued -> BigInt,
    }
}

diesel::table! {
    ticket_numbers (workspace_id, team, number) {
        workspace_id -> Binary,
        team -> Text,
        number -> BigInt,
        ticket_id -> Binary,
    }
}

diesel::table! {
    team_identifiers (workspace_id, identifier) {
        workspace_id -> Binary,
        identifier -> Text,
        team -> Text,
    }
}

diesel::table! {
    team_people (workspace_id, team, person_id) {
        workspace_id -> Binary,
        team -> Text,
        person_id -> Binary,
        role -> Text,
    }
}

diesel::table! {
    presence (workspace_id, person_id) {
        workspace_id -> Binary,
        person_id -> Binary,
        seen_at -> BigInt,
    }
}

diesel::table! {
    mentions (held_id, handle) {
        held_id -> Binary,
        handle -> Text,
        workspace_id -> Binary,
    }
}

diesel::table! {
    migrations (version) {
        version -> BigInt,
    }
}

diesel::joinable!(live_plans -> plans (plan_id));
diesel::joinable!(turns -> plans (plan_id));
diesel::joinable!(turns -> conversations (conversation_id));
diesel::joinable!(conversations -> channels (channel_id));
diesel::joinable!(memberships -> people (person_id));
diesel::joinable!(sessions -> people (person_id));
diesel::allow_tables_to_appear_in_same_query!(channels, conversations, live_plans, plans, turns);
diesel::allow_tables_to_appear_in_same_query!(memberships, people, sessions);
diesel::allow_tables_to_appear_in_same_query!(channel_troubles, channels);
diesel::joinable!(identities -> contacts (contact_id));
diesel::allow_tables_to_appear_in_same_query!(contacts, identities);
diesel::allow_tables_to_appear_in_same_query!(conversations, labels);
diesel::allow_tables_to_appear_in_same_query!(conversations, identities);
diesel::allow_tables_to_appear_in_same_query!(conversations, messages);
diesel::allow_tables_to_appear_in_same_query!(passages, sources);
diesel::allow_tables_to_appear_in_same_query!(conversations, reviews);
diesel::allow_tables_to_appear_in_same_query!(identities, reviews);
diesel::allow_tables_to_appear_in_same_query!(messages, steps, turns);
diesel::allow_tables_to_appear_in_same_query!(messages, posts);
diesel::allow_tables_to_appear_in_same_query!(held, mentions);
diesel::allow_tables_to_appear_in_same_query!(conversations, tickets);
