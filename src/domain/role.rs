use super::column::named_enum;

named_enum! {
    /// In rising order of rights.
    #[derive(PartialOrd, Ord, clap::ValueEnum)]
    pub enum Role { Agent, Admin, Owner }
}
