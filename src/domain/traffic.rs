use std::num::NonZeroU32;

/// The operator's limits on what comes in.
#[derive(Debug, Clone, Copy, clap::Args)]
#[command(next_help_heading = "Limits")]
pub struct TrafficLimits {
    /// Largest webhook body
    #[arg(long, env = "SOTTO_WEBHOOK_BYTES", default_value_t = Self::DEFAULT.webhook_bytes)]
    pub webhook_bytes: usize,
    /// Largest mail
    #[arg(long, env = "SOTTO_MAIL_BYTES", default_value_t = Self::DEFAULT.mail_bytes)]
    pub mail_bytes: usize,
    /// Largest attachment that is downloaded
    #[arg(long, env = "SOTTO_ATTACHMENT_BYTES", default_value_t = Self::DEFAULT.attachment_bytes)]
    pub attachment_bytes: usize,
    /// Longest web chat message or staff reply
    #[arg(long, env = "SOTTO_MESSAGE_CHARACTERS", default_value_t = Self::DEFAULT.message_characters)]
    pub message_characters: usize,
    /// Automated replies to one contact in 10 minutes
    #[arg(long, env = "SOTTO_REPLIES_PER_CONTACT", default_value_t = Self::DEFAULT.replies_per_contact)]
    pub replies_per_contact: usize,
    /// Automated mails to one address in an hour
    #[arg(long, env = "SOTTO_MAILS_PER_CONTACT", default_value_t = Self::DEFAULT.mails_per_contact)]
    pub mails_per_contact: usize,
    /// Web chat messages answered per day from one network address
    #[arg(long, env = "SOTTO_WEB_TURNS_PER_ADDRESS", default_value_t = Self::DEFAULT.web_turns_per_address)]
    pub web_turns_per_address: NonZeroU32,
    /// Web chat messages answered per day on one channel
    #[arg(long, env = "SOTTO_WEB_TURNS_PER_CHANNEL", default_value_t = Self::DEFAULT.web_turns_per_channel)]
    pub web_turns_per_channel: NonZeroU32,
    /// Tests in one workspace in a minute
    #[arg(long, env = "SOTTO_TESTS_PER_MINUTE", default_value_t = Self::DEFAULT.tests_per_minute)]
    pub tests_per_minute: usize,
    /// Turns that this node runs at once; the others wait in the database
    #[arg(long, env = "SOTTO_CONCURRENT_TURNS", default_value_t = Self::DEFAULT.concurrent_turns)]
    pub concurrent_turns: usize,
}

impl TrafficLimits {
    pub const DEFAULT: Self = Self {
        webhook_bytes: 4 << 20,
        mail_bytes: 40 << 20,
        attachment_bytes: 25 << 20,
        message_characters: 16_000,
        replies_per_contact: 30,
        mails_per_contact: 10,
        web_turns_per_address: NonZeroU32::new(120).unwrap(),
        web_turns_per_channel: NonZeroU32::new(5_000).unwrap(),
        tests_per_minute: 10,
        concurrent_turns: 4_096,
    };
}
